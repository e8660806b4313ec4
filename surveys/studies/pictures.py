"""A study's pictures. One that a published version shows can neither change nor go."""

import re
from dataclasses import asdict
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Sum
from django.utils.translation import gettext as _

from surveys.core.errors import InputError
from surveys.core.formatting import MAX_NAME_CHARACTERS, ShownPicture
from surveys.core.frozen import unchecked
from surveys.core.limits import MAX_PICTURES, MAX_PICTURES_BYTES, MEGABYTE
from surveys.core.questionnaire import Questionnaire
from surveys.models import Picture, Study
from surveys.models.pictures import MAX_ALT_CHARACTERS
from surveys.studies import audit
from surveys.studies.queries import published_versions
from surveys.studies.revisions import lock_study

if TYPE_CHECKING:
    from surveys.core.pictures import PictureFile

NAME = re.compile(rf"\w[\w.-]{{0,{MAX_NAME_CHARACTERS - 1}}}")
MOST_NAMES_LISTED = 10


def with_pictures(questionnaire: Questionnaire, study_id: int) -> Questionnaire:
    """Ready to be shown. Without this, a picture's place holds its alt text."""
    if not questionnaire.picture_names:
        return questionnaire
    shown = {
        one.name: ShownPicture(one.get_absolute_url(), one.alt, one.width, one.height)
        for one in Picture.objects.filter(study=study_id).defer("content")
    }
    return unchecked(questionnaire, pictures=shown)


def missing_pictures(study: Study, questionnaire: Questionnaire) -> dict[str, str]:
    """The alt text of each, by name."""
    wanted = questionnaire.picture_names
    present = set(study.pictures.values_list("name", flat=True)) if wanted else set()
    return {name: alt for name, alt in wanted.items() if name not in present}


def require_pictures(study: Study, questionnaire: Questionnaire) -> None:
    """Call before publishing, under `lock_study`."""
    if missing := list(missing_pictures(study, questionnaire)):
        names = ", ".join(missing[:MOST_NAMES_LISTED]) + ", …" * (len(missing) > MOST_NAMES_LISTED)
        raise InputError(
            _("Pictures are missing: %s. Add them to the draft, under Questionnaire, Pictures.")
            % names
        )


def published_names(study: Study) -> set[str]:
    return {name for one in published_versions(study) for name in one.questionnaire.picture_names}


@transaction.atomic
def add_picture(
    *,
    study: Study,
    name: str,
    alt: str,
    file: "PictureFile",
    user: User | None,
    replace: bool = False,
) -> Picture:
    lock_study(study)
    name = name.strip().lower()
    if existing := study.pictures.filter(name=name).defer("content").first():
        _require_unpublished(existing)
        if not replace:
            raise InputError(_("There is already a picture called “%s”.") % name)
        existing.delete()
    picture = store_picture(study=study, name=name, alt=alt, file=file)
    done = "replaced" if existing else "added"
    audit.record(study=study, user=user, action="edit", detail=f"{done} the picture {name}")
    return picture


def store_picture(*, study: Study, name: str, alt: str, file: "PictureFile") -> Picture:
    alt = " ".join(alt.split())
    if not NAME.fullmatch(name):
        raise InputError(
            _("“%(name)s” cannot name a picture. Use up to %(most)d letters, digits, - and _.")
            % {"name": name, "most": MAX_NAME_CHARACTERS}
        )
    if not 0 < len(alt) <= MAX_ALT_CHARACTERS:
        raise InputError(
            _("Describe the picture for those who cannot see it, in up to %d characters.")
            % MAX_ALT_CHARACTERS
        )
    size = len(file.content)
    held = study.pictures.aggregate(count=Count("id"), size=Sum("size", default=0))
    if held["count"] >= MAX_PICTURES or held["size"] + size > MAX_PICTURES_BYTES:
        raise InputError(
            _("A study may have %(count)s pictures, of %(size)d MB together. Delete unused ones.")
            % {"count": f"{MAX_PICTURES:,}", "size": MAX_PICTURES_BYTES // MEGABYTE}
        )
    return study.pictures.create(name=name, alt=alt, size=size, **asdict(file))


@transaction.atomic
def delete_picture(*, study: Study, key: str, user: User | None) -> None:
    """By key, so that a stale page cannot delete a replacement."""
    lock_study(study)
    picture = next((one for one in study.pictures.defer("content") if str(one.key) == key), None)
    if picture is None:
        raise InputError(_("That picture has been deleted or replaced already."))
    _require_unpublished(picture)
    picture.delete()
    audit.record(study=study, user=user, action="edit", detail=f"deleted the picture {picture}")


def _require_unpublished(picture: Picture) -> None:
    if picture.name in published_names(picture.study):
        raise InputError(
            _("A published version shows “%s”, so it stays as it is. Use another name.") % picture
        )
