"""From another tool's table to a questionnaire and answer codes.

`proposal` suggests a `Plan` for a table, `conversion` carries one out, and `overlap` finds the
people whom a study already holds.
"""
