"""Nothing typed into a form ends in a server error.

It is slow, so it runs once: test_postgresql.py runs it on the database that refuses more.
"""

from functools import partial

from tests.guards.crawling import field_kind, route_of
from tests.guards.test_awkward_text import HUGE, NUL, faults_of
from tests.guards.world import LONG_AWKWARD, table


def test_no_field_of_any_form_breaks_its_page(world, pages):
    clients = {name: world.client(name) for name in ("owner", "admin")}
    cookies = {name: dict(client.cookies) for name, client in clients.items()}
    faults, tried = [], set()
    for form in (form for reply in pages.values() for form in reply.document.forms):
        visitor = "admin" if form.url.startswith("/admin/") else "owner"
        client, route = clients[visitor], route_of(form.url)
        first_button = (form.buttons or [{}])[0]
        changes = [
            first_button | {name: typed}
            for name, usual in form.values.items()
            for typed in (HUGE if usual.isdecimal() else LONG_AWKWARD, NUL)
        ]
        changes += [dict.fromkeys(button, NUL) for button in form.buttons]
        for change in changes:
            kind = (route, *((field_kind(name), value) for name, value in change.items()))
            if kind not in tried:
                tried.add(kind)
                client.cookies.clear()
                client.cookies.update(cookies[visitor])
                files = {name: table(["text", "act"], ["a", "b"]) for name in form.files}
                send = partial(getattr(client, form.method), form.url, form.values | files | change)
                faults += faults_of(f"{form.url} {change!r:.80}", send)
    assert not faults, "\n".join(faults)
    assert len(tried) > 200
