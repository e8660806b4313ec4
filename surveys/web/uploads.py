"""The field for every file that researchers upload."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_lazy as _

from surveys.core.errors import InputError
from surveys.core.limits import MAX_FILE_BYTES, check_size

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


def id_column_field() -> forms.CharField:
    """For a form that takes a file of people and gives a result for each."""
    return forms.CharField(
        label=_("Column of IDs (optional)"),
        help_text=_("The download repeats each row’s ID beside its results."),
        required=False,
    )
