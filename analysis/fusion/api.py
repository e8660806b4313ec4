"""The API route that saves a fusion."""

from typing import Annotated, Any

from ninja import Field, Router, Schema, Status

from analysis.core.fusion.groups import parse_groups, spell_groups
from analysis.fusion.queries import question_named
from analysis.fusion.services import fuse
from analysis.prediction.data import groups_of
from surveys.models import MemberRole
from surveys.web.access import study_for
from surveys.web.api import ApiRequest, Name, Slug, replies

router = Router(tags=["models"])


class FusionRequest(Schema):
    question: Name
    groups: Annotated[str, Field(max_length=5000, examples=["1+3,2+4"])]
    reason: str = ""


@router.post("/studies/{slug}/fusions", response=replies(FusionRequest, 201))
def add_fusion(request: ApiRequest, slug: Slug, asked: FusionRequest) -> Any:
    """The groups `none` bring the original options back."""
    study, _role = study_for(request.auth, slug, MemberRole.ANALYST)
    question = question_named(study, asked.question)
    groups = parse_groups(question, asked.groups)
    saved = fuse(
        study=study, key=question.key, groups=groups, reason=asked.reason, user=request.auth
    )
    written = spell_groups(question, groups_of(saved))
    return Status(201, {"question": question.key, "groups": written, "reason": saved.reason})
