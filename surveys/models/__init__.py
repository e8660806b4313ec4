from surveys.models.imports import ImportedFile
from surveys.models.responses import Identity, Response, TextSample
from surveys.models.studies import AuditEvent, MemberRole, Membership, Study, Version
from surveys.models.tokens import ApiToken

__all__ = [
    "ApiToken",
    "AuditEvent",
    "Identity",
    "ImportedFile",
    "MemberRole",
    "Membership",
    "Response",
    "Study",
    "TextSample",
    "Version",
]
