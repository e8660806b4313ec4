"""Judging whether an act deserves praise, after Rzepka, Matsumoto and Araki (2016)."""
