"""No researchers' form can be left out of surveys.web.sent_forms."""

import re

from django.conf import settings

from tests.guards.crawling import field_kind, route_of
from tests.guards.world import table, undone

# What may be written without a redirect: the key, that a download was made, and a request for a
# job, which joins one that is waiting.
HARMLESS = re.compile(r'"(surveys_sentform|surveys_auditevent|analysis_job)"')


def submissions(pages):
    """Each button of each kind of form, once."""
    found = {}
    for form in (form for reply in pages.values() for form in reply.document.forms):
        if form.method == "post" and not form.url.startswith(("/admin/", "/r/", "/s/")):
            for button in ({}, *form.buttons):
                kind = (route_of(form.url), *sorted(map(field_kind, [*form.files, *button])))
                found.setdefault(kind, (form, button))
    return found.values()


def test_every_form_that_changes_something_redirects_and_does_so_once(world, pages):
    def send(form, button):
        files = {name: table(["text", "act"], ["a", "b"]) for name in form.files}
        return world.client("owner").post(form.url, form.token | form.values | files | button)

    faults, carried_out = [], 0
    for form, button in submissions(pages):
        with undone() as writes:
            first = send(form, button)
            changes = [sql[:60] for sql in writes if not HARMLESS.search(sql)]
            if changes and first.status_code == 302:
                carried_out += 1
                writes.clear()
                if send(form, button).get("Location") != first.url or writes:
                    faults.append(f"{form.url} {button} was carried out again")
            elif changes:
                faults.append(f"{form.url} {button} did not redirect after {changes}")
        faults += [f"{form.url} has no token"] * (not form.token)
    assert not faults, "\n".join(faults)
    assert carried_out > 15


def test_no_template_sends_the_token_in_a_way_that_is_not_a_key():
    """A header or the cookie's own value would pass the CSRF check and be left unguarded."""
    for folder in ("templates", "static/js"):
        for file in (settings.ASSETS_DIR / folder).rglob("*.*"):
            assert not re.search("x-csrftoken|csrftoken=", file.read_text(), re.I), file
