"""Scale scores: reliability, item statistics and factor structure."""
