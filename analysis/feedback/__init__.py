"""The results that a participant sees after finishing."""
