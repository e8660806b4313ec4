"""What viewers are shown while a study changes: results in steps of ten people or more."""
