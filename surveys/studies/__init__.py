"""A study: its settings, revisions, audit log and erasure, and loading its data."""
