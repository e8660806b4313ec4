"""How people reach a study: its panel, its test link, and the IDs they came with."""

from itertools import chain

from django.contrib.auth.models import User
from django.db import transaction

from surveys.core.panels import Panel
from surveys.models import Study
from surveys.studies import audit, erasure_marks, responses, staging
from surveys.studies.erasure import flush_erased
from surveys.studies.previews import replace_test_key


@transaction.atomic
def set_up_recruiting(
    *, study: Study, user: User | None, panel: Panel, shared_computers: bool
) -> None:
    study.panel = panel.as_stored()
    study.shared_computers = shared_computers
    study.save(update_fields=["panel", "shared_computers"])
    source = panel.platform.name if panel.platform else "no panel"
    detail = f"recruiting: {source}, shared computers {'on' if shared_computers else 'off'}"
    audit.record(study=study, user=user, action="edit", detail=detail)


@transaction.atomic
def replace_test_link(*, study: Study, user: User | None) -> None:
    replace_test_key(study.pk)
    audit.record(study=study, user=user, action="edit", detail="a new test link")


def purge_ids(*, study: Study, user: User | None) -> int:
    """Delete every panel and file ID, and return how many there were. Answers are untouched.

    Very many go in turns. After a crash the rest are still listed, and can be purged again.
    """
    kinds = responses.identities(study), study.withdrawn_ids.all()
    count = sum(ids.count() for ids in kinds)
    erasure_marks.leave(erasure_marks.Kind.IDS, study)
    staging.in_turns(chain.from_iterable(map(staging.deleting, kinds)))
    audit.record(study=study, user=user, action="erase", detail=f"{count} participant IDs")
    transaction.on_commit(flush_erased)
    return count
