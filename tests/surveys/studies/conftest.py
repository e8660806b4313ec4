from tests.surveys.researchers import fresh_throttles, respond, study

__all__ = ["fresh_throttles", "respond", "study"]
