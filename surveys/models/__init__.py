from surveys.models.accounts import UnconfirmedAddress
from surveys.models.conversions import ConversionNote
from surveys.models.draft_edits import DraftEdit
from surveys.models.imports import ImportedFile, StagedImport
from surveys.models.invitations import Invitation
from surveys.models.pictures import Picture
from surveys.models.responses import Identity, Response, TextSample, WithdrawnId
from surveys.models.scoring import ScoringVersion
from surveys.models.sent_forms import SentForm
from surveys.models.studies import AuditEvent, MemberRole, Membership, Study, Version
from surveys.models.tokens import ApiToken

__all__ = [
    "ApiToken",
    "AuditEvent",
    "ConversionNote",
    "DraftEdit",
    "Identity",
    "ImportedFile",
    "Invitation",
    "MemberRole",
    "Membership",
    "Picture",
    "Response",
    "ScoringVersion",
    "SentForm",
    "StagedImport",
    "Study",
    "TextSample",
    "UnconfirmedAddress",
    "Version",
    "WithdrawnId",
]
