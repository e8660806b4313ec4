"""Form fields that features share, and the two ways to show a service's refusal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest

from surveys.core.errors import InputError


class LongText(forms.CharField):
    """Browsers send line ends as CRLF, which would look like an edit."""

    def __init__(self, *, rows: int, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows, "dir": "auto"}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


@contextmanager
def errors_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Show a service's refusal on the form that asked for it."""
    try:
        yield
    except InputError as error:
        form.add_error(field, str(error))


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    """Show a service's refusal at the top of the next page, for buttons that have no form."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
