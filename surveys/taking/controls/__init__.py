"""How each kind of question, and each kind of group, is read from a form, checked and shown."""
