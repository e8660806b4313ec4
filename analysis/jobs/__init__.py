"""Background work: the table of job kinds, the runner, the broker, summaries and health."""
