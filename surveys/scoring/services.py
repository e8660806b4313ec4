"""Changing a study's scoring. `seen` is the fingerprint of what the change's author was shown."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from surveys.core.errors import InputError
from surveys.core.questionnaire import Question
from surveys.core.rescoring import changed
from surveys.core.scale_editing import restored
from surveys.core.scoring import Scoring
from surveys.editor.services import add_questions, require_unchanged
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
) -> bool:
    """Says if anything changed. `new_items` go into the draft, after their scale's other items."""
    draft = _open(study, seen).editor.questionnaire
    if new_items:
        others = draft.items_of(scoring.first_scales()[new_items[0].key])
        position = draft.positions[others[-1].key] + 1 if others else None
        add_questions(study=study, questions=new_items, user=user, position=position)
    return store_scoring(study=study, scoring=scoring, user=user) is not None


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
