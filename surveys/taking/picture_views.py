from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from surveys.models import Picture
from surveys.taking.rendering import READ, public_view

# Private, so that no proxy keeps a picture after its study is deleted.
KEPT_FOR_A_YEAR = {"Cache-Control": "private, max-age=31536000, immutable"}


@public_view(READ)
def picture(request: HttpRequest, key: UUID) -> HttpResponse:
    found = get_object_or_404(Picture, key=key)
    return HttpResponse(bytes(found.content), f"image/{found.format}", headers=KEPT_FOR_A_YEAR)
