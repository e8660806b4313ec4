"""What a participant does: entering, answering, finishing and withdrawing."""
