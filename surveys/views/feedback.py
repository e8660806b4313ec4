from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest

from surveys.core.errors import InputError


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    """Show a service's refusal at the top of the next page, for buttons that have no form."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
