"""The field for every file that researchers upload."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from surveys.core.errors import InputError
from surveys.core.limits import MAX_FILE_BYTES, check_size

if TYPE_CHECKING:
    from surveys.core.tables.user_file import UserFile

TABLE_TYPES = ".csv,.tsv,.txt,.xlsx,.xls,.sav,.zsav,.dta"


class UploadField(forms.FileField):
    """Cleans to an UploadedFile of at most `limit` bytes.

    A request past the general limit never gets here: middleware refuses it unread.
    """

    def __init__(
        self, *, limit: int = MAX_FILE_BYTES, accept: str = TABLE_TYPES, **options: Any
    ) -> None:
        self.limit, self.accept = limit, accept
        super().__init__(**options)

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {"accept": self.accept, "data-limit": self.limit}

    def validate(self, value: UploadedFile | None) -> None:
        super().validate(value)
        if value:
            try:
                check_size(value.name or "", value.size or 0, self.limit)
            except InputError as error:
                raise forms.ValidationError(str(error), code="too_large") from error


@contextmanager
def reading(request: HttpRequest, upload: UploadedFile) -> Iterator["UserFile"]:
    """Afterwards, show the reader's notes at the top of the next page."""
    from surveys.core.tables.user_file import UserFile  # slow to import

    file = UserFile(upload.read(), upload.name or "")
    try:
        yield file
    finally:
        for note in file.plain_notes():
            messages.info(request, note)


def id_column_field() -> forms.CharField:
    """For a form that takes a file of people and gives a result for each."""
    return forms.CharField(
        label=_("Column of IDs (optional)"),
        help_text=_("The download repeats each row’s ID beside its results."),
        required=False,
    )
