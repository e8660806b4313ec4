"""Exports: a study's tables, its report and its replication bundle."""
