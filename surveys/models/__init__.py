from surveys.models.responses import Identity, Response, TextSample
from surveys.models.studies import AuditEvent, MemberRole, Membership, Study, Version

__all__ = [
    "AuditEvent",
    "Identity",
    "MemberRole",
    "Membership",
    "Response",
    "Study",
    "TextSample",
    "Version",
]
