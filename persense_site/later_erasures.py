"""What a restore does about erasures that came after its backup."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import Max

from surveys.models import Response, Study, TextSample
from surveys.studies import erasure_marks
from surveys.studies.erasing import erase_response
from surveys.studies.erasure_marks import Kind, Mark


def honour_later_erasures() -> list[str]:
    """Call on the restored database. Returns sentences about all that had come back.

    People are erased again. The rest is only reported, as undoing it may be the restore's purpose.
    """
    marks = erasure_marks.known()
    # Read first, because erasing adds to the logs.
    last_logged = dict(Study.objects.values_list("pk").annotate(Max("events__at")))
    people = {mark.pk for mark in marks if _is_a_person_who_is_back(mark, last_logged)}
    for pk in people:
        erase_response(pk, user=None, detail=f"response {pk} again, after a restore")
    notes = [f"People who were erased after the backup was made, and now again: {len(people):,}."]
    notes *= bool(people)
    notes += filter(None, (_about_a_study(mark, last_logged) for mark in marks))
    notes += filter(None, map(_switch_off_a_deleted_account, marks))
    return [*dict.fromkeys(notes), _end_of_the_record(marks)]


def _end_of_the_record(marks: list[Mark]) -> str:
    """A copy of the record may be older than the last erasure, and nothing here can tell."""
    if not marks:
        return (
            "This data folder knows of no erasures, so anyone who was erased after the backup was "
            "made is back. To prevent that, restore with --erasures-from the old data folder."
        )
    return (
        f"The last erasure on record here was at {marks[-1].at:%Y-%m-%d %H:%M} UTC. If anyone was "
        "erased after that and after the backup was made, they are back: erase them again."
    )


def _is_a_person_who_is_back(mark: Mark, last_logged: dict[int, datetime | None]) -> bool:
    if mark.kind != Kind.RESPONSE or not (found := Response.objects.filter(pk=mark.pk).first()):
        return False
    # Without a private link to tell, a newer backup's row of that number is another person.
    is_the_same = found.token or _came_later(mark, last_logged[found.study_id])
    return mark.is_of(found) and bool(is_the_same)


def _about_a_study(mark: Mark, last_logged: dict[int, datetime | None]) -> str:
    if mark.kind not in (Kind.STUDY, Kind.IDS, Kind.TEXTS):
        return ""
    study = Study.objects.filter(pk=mark.pk).first()
    if not (study and mark.is_of(study) and _came_later(mark, last_logged[study.pk])):
        return ""
    if mark.kind == Kind.STUDY:
        return f"The study {study.slug} was deleted after the backup was made, and is back."
    if mark.kind == Kind.IDS and study.identities.exists():
        return f"IDs in {study.slug} were deleted after the backup was made, and are back."
    if mark.kind == Kind.TEXTS and TextSample.objects.filter(response__study=study).exists():
        return f"Texts in {study.slug} were deleted after the backup was made, and are back."
    return ""


def _switch_off_a_deleted_account(mark: Mark) -> str:
    if mark.kind != Kind.ACCOUNT:
        return ""
    user = User.objects.filter(pk=mark.pk, username__contains="@").first()
    if not (user and mark.is_of(user)):
        return ""
    user.is_active = False
    user.save(update_fields=["is_active"])
    return f"The deleted account {user.username} is back, switched off. delete_user removes it."


def _came_later(mark: Mark, last_logged: datetime | None) -> bool:
    return last_logged is None or mark.at > last_logged
