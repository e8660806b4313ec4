class InputError(ValueError):
    """Something a user gave us cannot be used. The message names the cause and the next step."""
