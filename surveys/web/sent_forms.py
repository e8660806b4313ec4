"""Every researchers' form takes effect once, however often it is sent.

Django masks the CSRF token anew for each page, so the token already tells one showing of a form
from the next. With the address and what was filled in, it is the key of a `SentForm`.
"""

import hashlib
import json
import time
from collections.abc import Callable
from datetime import timedelta
from http import HTTPStatus
from typing import Any, cast

from django.contrib import messages
from django.contrib.messages.storage.base import BaseStorage, Message
from django.contrib.sessions.backends.db import SessionStore
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac

from surveys.models import SentForm

CSRF_FIELD = "csrfmiddlewaretoken"
# The name of a button that saves what the main one does, and only leads somewhere else.
ONWARD_BUTTON = "then"
REMEMBER_FOR = timedelta(days=1)
WAIT_SECONDS = 30
POLL_SECONDS = 0.05


class SendOnceMiddleware:
    """Answers a repeat with the first one's redirect and messages, waiting for them if need be.

    A form that was refused or answered with a page changed nothing, and may be sent again.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if settle := getattr(request, "settle_form", None):
            settle(response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        if not _is_guarded(request, view):
            return None
        key, give_up_at = _key_of(request), time.monotonic() + WAIT_SECONDS
        while time.monotonic() < give_up_at:
            sent, is_first = SentForm.objects.get_or_create(key=key)
            if is_first:
                request.settle_form = _Claim(request, key).settle  # type: ignore[attr-defined]
                return None
            if sent.redirect_to:
                return _answer_again(request, sent)
            time.sleep(POLL_SECONDS)
        return render(request, "409.html", status=HTTPStatus.CONFLICT)


def earlier_answer(request: HttpRequest) -> HttpResponse | None:
    """The answer that this form got, if it has been carried out."""
    sent = SentForm.objects.exclude(redirect_to="").filter(key=_key_of(request)).first()
    return _answer_again(request, sent) if sent else None


def forget_old_forms() -> None:
    SentForm.objects.filter(sent_at__lt=timezone.now() - REMEMBER_FOR).delete()


class _Claim:
    """A form's first arrival, and what the browser held before it."""

    def __init__(self, request: HttpRequest, key: str) -> None:
        self.request, self.row = request, SentForm.objects.filter(key=key)
        self.session_key = request.session.session_key
        self.older_messages = len(_unread_messages(request))

    def settle(self, response: HttpResponse) -> None:
        # A cookie that a view sets would be missing from the repeat's answer.
        if response.status_code != HTTPStatus.FOUND or response.cookies:
            self.row.delete()
            return
        said = _unread_messages(self.request)[self.older_messages :]
        if any(message.level >= messages.ERROR for message in said):
            self.row.delete()
            return
        session = self.request.session
        new_session_key = session.session_key if session.session_key != self.session_key else None
        if new_session_key:
            session.save()  # before a waiting repeat is sent on with it
        self.row.update(
            redirect_to=response["Location"],
            messages=[(message.level, str(message)) for message in said],
            session_key=new_session_key or "",
        )


def _is_guarded(request: HttpRequest, view: Any) -> bool:
    # The admin changes no study, and its messages hold password links, which are never stored.
    is_admin = request.resolver_match and request.resolver_match.app_name == "admin"
    if request.method != "POST" or getattr(view, "csrf_exempt", False) or is_admin:
        return False
    return CSRF_FIELD in request.POST


def _key_of(request: HttpRequest) -> str:
    files = [(name, list(map(_digest, uploads))) for name, uploads in request.FILES.lists()]
    fields = [(name, values) for name, values in request.POST.lists() if name != ONWARD_BUTTON]
    content = json.dumps([request.get_full_path(), fields, files])
    return salted_hmac("sent-form", content, algorithm="sha256").hexdigest()


def _digest(upload: UploadedFile) -> str:
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    upload.seek(0)
    return digest.hexdigest()


def _answer_again(request: HttpRequest, sent: SentForm) -> HttpResponse:
    """After a double click the browser drops the first answer, and its cookies with it."""
    if sent.session_key and request.session.exists(sent.session_key):
        request.session = SessionStore(sent.session_key)
        request.session.modified = True
    unread = _unread_messages(request)
    for level, text in sent.messages:
        if Message(level, text) not in unread:
            messages.add_message(request, level, text)
    return HttpResponseRedirect(sent.redirect_to)


def _unread_messages(request: HttpRequest) -> list[Message]:
    storage = cast(BaseStorage, messages.get_messages(request))
    unread = list(storage)
    storage.used = False
    return unread
