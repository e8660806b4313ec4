"""Clients that stall, and researchers' heavy work, leave participants alone."""

import json
import shutil
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from persense_site.middleware import MAX_REQUEST_BYTES
from tests.faults.sites import PROMPTLY, Person, Site
from tests.support import wait_for

# Routes that stand in for large and long exports, at addresses that real ones could have.
ROUTES = """
import time
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import JsonResponse, StreamingHttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from persense_site.urls import urlpatterns

def large(request):
    return StreamingHttpResponse(bytes([n]) * 2**20 for n in range(12))

def endless(request):
    def pieces():
        try:
            for _ in range(1200):
                (settings.DATA_DIR / "begun").touch()
                time.sleep(0.1)
                yield b"."
        finally:
            (settings.DATA_DIR / "ended").touch()
    return StreamingHttpResponse(pieces())

def broken(request):
    return StreamingHttpResponse(str(1 / n) for n in (1, 0))

def echo(request, name):
    seen = {"name": name, "body": len(request.body), "query": request.GET.get("q")}
    return JsonResponse(seen | {"forwarded": request.headers.get("X-Forwarded-For")})

routes = {"echo/<name>": echo, "endless": endless}
routes |= {f"studies/s/exports/{view.__name__}": view for view in (large, endless, broken)}
urlpatterns = [
    *(path(at, csrf_exempt(login_not_required(view))) for at, view in routes.items()), *urlpatterns
]
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, prepared_folder):
    folder = tmp_path_factory.mktemp("slow")
    (folder / "slow_urls.py").write_text(ROUTES)
    (folder / "slow_settings.py").write_text(
        "from persense_site.settings import *\nROOT_URLCONF = 'slow_urls'"
    )
    with Site(shutil.copytree(prepared_folder, folder / "data"), folder / "log") as site:
        site.environment["DJANGO_SETTINGS_MODULE"] = "slow_settings"
        site.environment["PYTHONPATH"] += f":{folder}"
        site.serve("--no-worker")
        yield site


@pytest.fixture
def stall(site):
    """Send the start of a request on many connections, and then neither write nor read."""
    with ExitStack() as sockets:

        def send(count, first_line, rest="\r\n"):
            for _ in range(count):
                client = sockets.enter_context(socket.create_connection(("127.0.0.1", site.port)))
                client.sendall(f"{first_line} HTTP/1.1\r\nHost: localhost\r\n{rest}".encode())
            return sockets

        yield send


def assert_participants_are_served(site):
    # Stalled clients are dropped after a minute, so this must not wait for that.
    with urlopen(f"{site.url}/s/s/", timeout=PROMPTLY) as reply:
        assert reply.status == 200
    Person(site).begin().complete()
    assert site.health()["database"] == "ok"


def test_two_hundred_stalled_forms_delay_nobody(site, stall):
    form = (
        "Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 99\r\n\r\nconsent=yes"
    )
    [(people,)] = site.sql("SELECT COUNT(*) FROM surveys_response")
    with stall(200, "POST /s/s/", form):
        assert_participants_are_served(site)
    assert_participants_are_served(site)
    # Half a form is never acted on.
    assert site.sql("SELECT COUNT(*) FROM surveys_response") == [(people + 2,)]


def test_unread_downloads_delay_nobody(site, stall):
    stall(20, "GET /studies/s/exports/large")
    assert_participants_are_served(site)
    with urlopen(f"{site.url}/studies/s/exports/large", timeout=PROMPTLY) as reply:
        assert reply.read() == b"".join(bytes([n]) * 2**20 for n in range(12))


def test_long_exports_delay_only_other_exports_and_end_when_their_readers_leave(site, stall):
    with stall(30, "GET /studies/s/exports/endless"):
        wait_for((site.folder / "begun").exists, "an export to begin")
        assert_participants_are_served(site)
        with urlopen(f"{site.url}/accounts/login/", timeout=PROMPTLY) as reply:
            assert reply.status == 200
    wait_for((site.folder / "ended").exists, "an export to end", PROMPTLY)
    with urlopen(f"{site.url}/studies/s/exports/large", timeout=PROMPTLY) as reply:
        assert reply.status == 200


def test_an_export_that_fails_halfway_is_an_error_and_not_a_short_file(site):
    with pytest.raises(HTTPError, match="500"):
        urlopen(f"{site.url}/studies/s/exports/broken")


@pytest.mark.parametrize(
    "body", [b"x" * 2_000_000, iter([b"x" * 1_000_000] * 2)], ids=["whole", "chunked"]
)
def test_a_request_reaches_django_as_it_was_sent(site, body):
    headers = {"X-Forwarded-For": "proxy", "X_Forwarded_For": "forged", "X-Name": "Zoë"}
    with urlopen(Request(f"{site.url}/echo/%C3%A9%2520?q=%C3%A9", body, headers)) as reply:
        seen = json.load(reply)
    assert seen == {"name": "é%20", "body": 2_000_000, "query": "é", "forwarded": "proxy"}


def test_an_oversized_upload_is_refused_before_it_is_sent(site):
    with closing(HTTPConnection("127.0.0.1", site.port, timeout=PROMPTLY)) as client:
        client.request("POST", "/import/", headers={"Content-Length": MAX_REQUEST_BYTES + 1})
        assert client.getresponse().status == 413


def test_researchers_who_fill_their_threads_delay_no_participant(site, stall):
    # This stands last, because those threads then stay busy.
    stall(40, "GET /endless")
    assert_participants_are_served(site)
