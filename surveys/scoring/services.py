"""Changing a study's scoring. `seen` is the fingerprint of what the change's author was shown."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from surveys.core.editing.arranging import Place
from surveys.core.editing.blocks import Block
from surveys.core.errors import InputError
from surveys.core.question import Question
from surveys.core.rescoring import changed
from surveys.core.scale_editing import restored
from surveys.core.scoring import Scoring
from surveys.core.sections import Section
from surveys.editor.drafts import require_unchanged
from surveys.editor.question_services import add_blocks
from surveys.models import Study
from surveys.scoring.queries import ScoringState, published_under, scoring_state
from surveys.studies.revisions import lock_study
from surveys.studies.scoring import store_scoring


@transaction.atomic
def rescore(
    *,
    study: Study,
    scoring: Scoring,
    seen: str,
    user: User | None,
    new_items: Sequence[Question] = (),
    instructions: str = "",
) -> bool:
    """Says if anything changed. `new_items` go into the draft, after their scale's other items.

    The first items of a scale, and any with `instructions`, get a section of their own.
    """
    draft = _open(study, seen).editor.questionnaire
    if not new_items:
        return store_scoring(study=study, scoring=scoring, user=user) is not None
    scale = scoring.first_scales()[new_items[0].key]
    others = draft.items_of(scale)
    place: Place | Section | None = Place(after=others[-1].key) if others else None
    if instructions or (draft.sections and not others):
        place = Section(key=scale.key, instructions=instructions)
    blocks = [Block(questions=(item,)) for item in new_items]
    add_blocks(study=study, blocks=blocks, place=place, scoring=scoring, user=user)
    return True


@transaction.atomic
def delete_scale(*, study: Study, key: str, seen: str, user: User | None) -> None:
    """Its items stay in the questionnaire, with their answers."""
    scoring = _open(study, seen).pooled.scoring
    kept = [scale for scale in scoring.scales if scale.key != key]
    store_scoring(study=study, scoring=changed(scoring, scales=kept), user=user)


@transaction.atomic
def restore_scoring(*, study: Study, version_id: int, seen: str, user: User | None) -> bool:
    """Store an earlier scoring again, as the newest. Says if anything changed."""
    state = _open(study, seen)
    if not (version := study.scorings.filter(pk=version_id).first()):
        raise InputError(_("That scoring is not in this study’s history."))
    scoring = restored(state.pooled, version.scoring, published_under(state, version))
    return store_scoring(study=study, scoring=scoring, user=user) is not None


def _open(study: Study, seen: str) -> ScoringState:
    lock_study(study)
    state = scoring_state(study)
    require_unchanged(seen, state.fingerprint)
    return state
