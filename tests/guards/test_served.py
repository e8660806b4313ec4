"""The world on a real server: the content security policy in Chromium, and the server's log.

Throttles are tested in tests/surveys, in accounts/test_accounts.py and taking/test_entry.py.
"""

import logging
import sqlite3
from contextlib import closing, contextmanager

import pytest
from django.conf import settings
from django.db import connection

from persense_site.logs import RedactingFormatter
from tests.browsing import chromium
from tests.guards.crawling import route_of
from tests.guards.routes import address, who_may
from tests.guards.world import PANEL_ID
from tests.support import Install
from tests.taking import Participant

NOTE_VIOLATIONS = """
window.violations = [];
addEventListener("securitypolicyviolation", event =>
  violations.push(`${event.violatedDirective} ${event.blockedURI} ${event.sourceFile}`));
"""


@pytest.fixture(scope="module")
def site(built_world, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "persense.sqlite3").write_bytes(connection.connection.serialize())
    with (
        Install(folder, PERSENSE_SECRET_KEY=settings.SECRET_KEY) as site,
        (folder / "log").open("w") as log,
    ):
        site.serve("--no-worker", stdout=log, stderr=log)
        yield site


def test_no_page_breaks_the_policy_or_tells_another_site_its_address(world, pages, site):
    whole = (url for url, reply in pages.items() if "<head>" in reply.document.html)
    shown = [url for url in whole if not pages[url].has_header("Content-Disposition")]
    one_of_each = {route_of(url): url for url in reversed(shown)}
    assert len(one_of_each) > 70
    faults = []
    with chromium() as browser:
        page = browser.new_page()
        page.add_init_script(NOTE_VIOLATIONS)
        page.on("pageerror", lambda error: faults.append((page.url, error)))
        page.on("request", lambda sent: sent.url.startswith(site.url) or faults.append(sent.url))
        for url in (*one_of_each.values(), "/nothing/"):
            name, value = world.cookies["admin" if "/admin/" in url else "owner"].strip().split("=")
            page.context.add_cookies([{"name": name, "value": value, "url": site.url}])
            reply = page.goto(site.url + url)
            assert reply.status == (404 if url == "/nothing/" else 200), url
            faults += [(url, violation) for violation in page.evaluate("violations")]
        assert not faults

        # The policy is in force, and a breach would have been noticed.
        page.evaluate("document.body.setAttribute('style', 'color: red')")
        page.wait_for_function("() => violations.length === 1")

        # Under its other name, our own server is another site.
        elsewhere = f"http://localhost:{site.port}/accounts/login/"
        page.goto(site.url + world.finished)
        with page.expect_request(elsewhere) as leaving:
            page.evaluate("url => { location = url }", elsewhere)
        assert "referer" not in leaving.value.all_headers()


@contextmanager
def failing(site, cause):
    """Reading a study or an account fails meanwhile. The log repeats no cause, so each differs."""
    with closing(sqlite3.connect(site.folder / "persense.sqlite3")) as database:
        for name in ("surveys_study", "auth_user"):
            database.execute(f"ALTER TABLE {name} RENAME TO away_{name}")
        for name in ("surveys_study", "auth_user"):
            database.execute(f"CREATE VIEW {name} AS SELECT * FROM {cause}")
        yield
        database.executescript("DROP VIEW surveys_study; DROP VIEW auth_user")
        for name in ("surveys_study", "auth_user"):
            database.execute(f"ALTER TABLE away_{name} RENAME TO {name}")


def test_errors_are_logged_without_links_or_panel_ids(world, site):
    private = [route for route, levels in who_may().items() if "link" in levels]
    private.remove("/r/picture/<key>")  # it reads neither of the tables that fail
    urls = [address(world, route) for route in private] + [f"/s/ours/?PROLIFIC_PID={PANEL_ID}"]
    links = (world.finished, world.unfinished, world.invitation, world.password_link)
    secrets = [world.study.test_key, PANEL_ID, *(link.split("/")[-2] for link in links)]
    for number, url in enumerate(urls):
        with failing(site, cause=f"missing_{number}"), closing(Participant()) as visitor:
            sent = {} if url.endswith(("/save/", "/clear/")) else None
            assert visitor.request(site.url + url, sent)[0] >= 500, url
    log = (site.folder / "log").read_text()
    assert all(f"missing_{number}" in log for number in range(len(urls)))
    for start in ("/r/", "/s/ours/test/", "/accounts/invitation/", "/accounts/set-password/"):
        assert f"{start}<private>" in log
    assert not [secret for secret in secrets if secret in log or secret.replace("-", "") in log]


def test_a_value_that_postgresql_quotes_in_an_error_is_not_logged():
    error = "duplicate key\nDETAIL:  Key (study_id, external_id)=(1, PANELID) already exists."
    written = RedactingFormatter().format(logging.makeLogRecord({"msg": error}))
    assert written == "duplicate key\nDETAIL:  <private>"
