"""A job kind that runs whatever a test gives it."""

from analysis.jobs import kinds

TRIAL = kinds.register("trial", "tests.trial_job.run")
run = None
