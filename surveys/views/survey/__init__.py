"""What participants see. A link is the only credential: no session, cookie or CSRF token."""
