"""Every route, as everyone who might come to it. The expectations are in who_may.txt."""

import io
import json
import uuid
import zipfile

import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from analysis.exports.registry import TABLES
from tests.guards.routes import address, body, existing_routes, who_may
from tests.guards.world import AWKWARD, FREE_TEXT, PANEL_ID, REVIEW_NOTE, table, undone

# The outsider owns another study. The participant alone holds the links' secrets.
VISITORS = ("stranger", "participant", "outsider", "viewer", "analyst", "owner", "admin")
ADMITTED = {
    "anyone": VISITORS,
    "link": ("participant",),
    "account": VISITORS[2:],
    "maker": ("owner",),
    "-": (),
} | {role: VISITORS[VISITORS.index(role) :] for role in VISITORS[3:]}
ABOUT_EVERYONE = {"reliability", "descriptives", "correlations", "results", "fusions", "codebook"}


def send(client, method, url, data):
    if url.startswith("/api/") and "file" not in data:
        return client.generic(method, url, json.dumps(data), "application/json")
    return client.generic(method, url, encode_multipart(BOUNDARY, data), MULTIPART_CONTENT)


def is_refusal(reply):
    return (
        reply.status_code in (401, 403, 404, 405)
        or reply.get("Location", "").startswith(("/accounts/login/?next", "/admin/login/"))
        or (reply.request["PATH_INFO"], reply.get("Location")) == ("/admin/logout/", "/admin/")
        or b"This link has been used" in getattr(reply, "content", b"")
    )


def readable(reply):
    content = reply.getvalue()
    if reply.get("Content-Type") == "application/zip":
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(map(archive.read, archive.namelist()))
    return content.decode(errors="replace")


def leaks(world, visitor, text):
    link = world.response.token
    secrets = {
        PANEL_ID: ADMITTED["owner"],
        FREE_TEXT: (*ADMITTED["analyst"], "participant"),
        REVIEW_NOTE: ADMITTED["analyst"],
        "/quality/review/": ADMITTED["analyst"],
        world.study.test_key: (*ADMITTED["viewer"], "participant"),
        str(link): ("participant",),
        link.hex: (),
    }
    return [one for one, knowers in secrets.items() if one in text and visitor not in knowers]


def methods_to_try(visitor, route, read, change):
    """All of them where a refusal is due. Pages that are let through take longer to make."""
    if visitor == "admin" and "maker" not in (read, change) and not route.startswith("/admin/"):
        return ("GET",) * route.endswith(("/settings/", "/accuracy/"))
    if visitor in ADMITTED[change]:
        return ("GET", "POST")
    if change == "-" and visitor in ADMITTED[read]:
        return ("GET", "POST") if visitor == ADMITTED[read][0] else ("GET",)
    return ("GET", "POST", "PUT", "PATCH", "DELETE")


def test_the_table_knows_every_route_and_no_other():
    assert existing_routes() == set(who_may())


@pytest.mark.parametrize("visitor", VISITORS)
def test_each_route_admits_only_whom_the_table_names(world, visitor):
    client, faults = world.client(visitor), []
    cookies = client.cookies.output(attrs=[], header="", sep=";")
    for route, (read, change) in who_may().items():
        guessed = "link" in (read, change) and visitor != "participant"
        url = address(world, route, **dict.fromkeys(("token", "key") * guessed, uuid.uuid4()))
        may_read, may_change = visitor in ADMITTED[read], visitor in ADMITTED[change]
        for method in methods_to_try(visitor, route, read, change):
            client.cookies.clear()
            client.cookies.load(cookies)
            with undone() as writes:
                reply = send(client, method, url, {} if method == "GET" else body(world, route))
                text = readable(reply)
            admitted = may_read if method == "GET" else may_change
            only_shows = method != "GET" and change == "-" and may_read
            found = {
                f"answered {reply.status_code}": reply.status_code == 500
                or (is_refusal(reply) == admitted and not only_shows),
                f"wrote {writes}": writes and not admitted,
                "has no policy": "default-src 'none'" not in reply["Content-Security-Policy"],
                "may be cached": "no-store" not in reply["Cache-Control"]
                and not (admitted and route.startswith("/r/picture/")),
                "would send a referrer": reply["Referrer-Policy"] != "same-origin",
            } | {f"shows {one}": one not in url for one in leaks(world, visitor, text)}
            faults += [f"{method} {route} {fault}" for fault, is_so in found.items() if is_so]
    assert not faults, "\n".join(faults)


def test_no_researchers_post_is_taken_without_its_csrf_token(world):
    client = world.client("admin", enforce_csrf_checks=True)
    for route in who_may():
        if not route.startswith(("/r/", "/s/", "/api/", "/health/")):
            with undone() as writes:
                reply = client.post(address(world, route))
            assert (reply.status_code, writes) == (403, []), route
            assert reply.templates[0].name == "403_csrf.html", route


@pytest.mark.parametrize("role", ["viewer", "analyst", "owner"])
def test_individuals_are_for_analysts_and_their_ids_for_owners(world, role):
    client, seen = world.client(role), ""
    for name in TABLES:
        for url in (
            f"/studies/ours/exports/table/?table={name}",
            f"/api/studies/ours/tables/{name}?",
        ):
            plain, identified = client.get(url), client.get(f"{url}&identified=true")
            assert plain.status_code == (200 if name in ABOUT_EVERYONE or role != "viewer" else 403)
            assert identified.status_code == (200 if role == "owner" else 403)
            seen += readable(plain) + readable(identified)
    assert not leaks(world, role, seen)
    assert ("response_id" in seen, FREE_TEXT in seen) == (role != "viewer",) * 2
    assert (PANEL_ID in seen) == (role == "owner")


def test_another_teams_things_cannot_be_named_from_ones_own_pages(world):
    person, fusion = world.response.pk, world.study.fusions.get().pk
    own, theirs = world.own_text_model, "/studies/theirs"
    sources = {"corpora": world.corpus, "judges": world.judge, "lexicons": world.lexicon}
    invited = world.study.invitations.get().email
    acts = {"acts": ["helped a friend"]}
    labelled = {"name": "New", "act": "act", "label": "label"}
    attempts = [
        ("GET", f"{theirs}/quality/review/{person}/", {}),
        ("GET", f"{theirs}/explorer/respondent/?response={person}", {}),
        ("POST", f"{theirs}/quality/review/", {"people": person, "decision": "include"}),
        ("POST", f"{theirs}/fusions/restore/..", {"version": fusion}),
        *(
            ("POST", f"{theirs}/settings/team/member/", {"email": email, "role": 3, action: ""})
            for email, action in (("viewer@example.org", "remove"), ("viewer@example.org", "set"))
        ),
        ("POST", f"{theirs}/settings/team/member/", {"email": invited, "role": 1, "cancel": ""}),
        ("POST", world.invitation, {}),
        ("POST", address(world, "/accounts/me/tokens/<pk>/revoke/"), {}),
        ("POST", "/text/new/study/", {"name": "New", "study": world.study.pk}),
        ("GET", f"/text/{own}/accuracy/", {}),
        ("POST", f"/text/{own}/delete/", {}),
        ("GET", f"/api/text-models/{own}", {}),
        *(("POST", f"/praise/{kind}/{one.pk}/delete/", {}) for kind, one in sources.items()),
        *(
            attempt
            for field, one in zip(("corpus", "judge", "lexicon"), sources.values(), strict=True)
            for attempt in (
                ("GET", f"/praise/?act=helped+a+friend&{field}={one.pk}", {}),
                ("POST", "/praise/lists/", {"file": table(["act"], ["lied"]), field: one.pk}),
            )
        ),
        ("POST", "/api/praise", acts | {"corpus": AWKWARD}),
        ("POST", "/api/praise", acts | {"judge": AWKWARD}),
        (
            "POST",
            "/praise/judges/",
            labelled
            | {"file": table(["act", "label"], ["lied", "bad"]), "corpus": world.corpus.pk},
        ),
    ]
    outsider = world.client("outsider")
    for method, url, data in attempts:
        with undone() as writes:
            reply = send(outsider, method, url, data)
        assert not writes, url
        if method == "GET" or url.startswith("/api/"):
            shown = reply.context or {}
            has_errors = any(name in shown and shown[name].errors for name in ("form", "choices"))
            assert reply.status_code in (400, 404) or has_errors, url

    progress = world.send("/import/", file=table(["a"], [1])) + "progress/"
    assert (bool(world.owner.get(progress).text), outsider.get(progress).text) == (True, "")


def test_the_admins_filters_cannot_spell_out_a_secret(world):
    admin = world.client("admin")
    for query in ("surveys/response/?token__startswith=a", "auth/user/?password__startswith=m"):
        assert admin.get(f"/admin/{query}").status_code == 400
    assert admin.get("/admin/surveys/response/?status__exact=partial").status_code == 200


def test_lists_show_nothing_of_another_team(world):
    lists = ("", "import/", "text/", "api/text-models", "api/studies", "praise/", "praise/lists/")
    world.theirs.name = "Theirs"
    world.theirs.save()
    for path in (*lists, "praise/corpora/", "praise/judges/", "praise/lexicons/"):
        assert "braces" in world.client("owner").get(f"/{path}").text, path
        assert "braces" not in world.client("outsider").get(f"/{path}").text, path
