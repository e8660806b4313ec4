from surveys.models.responses import Identity, Response, TextSample
from surveys.models.studies import AuditEvent, MemberRole, Membership, Study, Version
from surveys.models.tokens import ApiToken

__all__ = [
    "ApiToken",
    "AuditEvent",
    "Identity",
    "MemberRole",
    "Membership",
    "Response",
    "Study",
    "TextSample",
    "Version",
]
