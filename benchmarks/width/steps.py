"""A step is one request, named by its route in tests/guards/who_may.txt."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Max, Model
from django.test import Client

from analysis.jobs import runner
from analysis.jobs.kinds import JobKind
from analysis.models import Job
from benchmarks.width import jobs
from benchmarks.width.measures import ACTIONS, API, PAGES, SLUG, Measure
from benchmarks.width.pages import VISITS, timed
from tests.surveys.editor.browser_forms import untouched

STUDY = "/studies/<slug>"
PLACEHOLDER = re.compile(r"<(\w+)>")


@dataclass(frozen=True)
class Step:
    """A value in `data` or `at` may be a function, which is called when the step is taken."""

    name: str
    # It may end in a query, and its placeholders are filled from `at`.
    address: str
    # Makes it a POST, unless `method` says otherwise.
    data: Mapping[str, Any] | None = None
    status: int = 302
    at: Mapping[str, Any] = field(default_factory=dict)
    method: str = ""
    # The page is opened first, and its form is sent as shown, apart from `data`.
    from_page: bool = False
    by: str = "researcher"
    starts: Sequence[JobKind] = ()
    # A page is visited several times. A download, or a page that changes something, only once.
    is_page: bool = False
    # The file in the data folder that takes the reply.
    saved_as: str = "reply"

    @property
    def route(self) -> str:
        return self.address.partition("?")[0]

    @property
    def changes(self) -> bool:
        return self.data is not None


page = partial(Step, status=200, is_page=True)
download = partial(Step, status=200)
form = partial(Step, from_page=True)


def latest(model: type[Model], name: str = "pk") -> Callable[[], Any]:
    return lambda: model._default_manager.values_list(name, flat=True).latest("pk")


def upload(name: str) -> Callable[[], io.BytesIO]:
    def opened() -> io.BytesIO:
        file = io.BytesIO((settings.DATA_DIR / name).read_bytes())
        file.name = name
        return file

    return opened


def take(step: Step, client: Client) -> Iterator[Measure]:
    at, data = ({"slug": SLUG} | _values(step.at)), _values(step.data or {})
    url = PLACEHOLDER.sub(lambda found: str(at[found[1]]), step.address)
    if step.from_page:
        data = untouched(client, url) | data
    is_api = url.startswith("/api/")
    is_json = is_api and not any(isinstance(value, io.BytesIO) for value in data.values())
    send = getattr(client, step.method or ("post" if step.changes else "get"))
    how = {"content_type": "application/json"} if is_json and step.changes else {}

    def work() -> None:
        _require_success(step, url, reply := send(url, data or None, **how))
        with (settings.DATA_DIR / step.saved_as).open("wb") as file:
            file.writelines(reply)

    last_job = Job.objects.aggregate(last=Max("id", default=0))["last"]
    table = API if is_api else PAGES if step.is_page else ACTIONS
    yield min(timed(table, step.name, work) for _ in range(VISITS if step.is_page else 1))
    # Or the next page would have to show them.
    client.cookies.pop("messages", None)
    started = Job.objects.filter(pk__gt=last_job)
    for kind in step.starts:
        yield jobs.timed(kind.name, started.filter(handler=kind.name))
    runner.cancel(started)


def _values(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value() if callable(value) else value for name, value in given.items()}


def _require_success(step: Step, url: str, reply: Any) -> None:
    """A refusal is quick, so it must not be timed in the action's place."""
    said = getattr(getattr(reply.wsgi_request, "_messages", None), "_queued_messages", ())
    errors = [str(message) for message in said if message.level >= messages.WARNING]
    if reply.status_code == step.status and not errors:
        return
    if not reply.streaming:
        errors += re.findall(r'class="[^"]*error[^"]*"[^>]*>(.{0,300})', reply.text, re.DOTALL)
        errors = errors or [reply.text[-600:]]
    raise RuntimeError(f"{step.name}: {url} answered {reply.status_code}: {errors}")
