"""The routes that exist, the table of who may use them, and an address in the world for each."""

import re
from pathlib import Path
from urllib.parse import quote

from django.contrib.admindocs.views import simplify_regex
from django.urls import URLResolver, get_resolver

from tests.guards.world import QUESTION_KEYS, questionnaire, table

ADMIN_MODELS = ("study", "version", "response", "auditevent")
PLACEHOLDER = re.compile(r"<(?:\w+:)?(\w+)>")


def existing_routes():
    def below(patterns, prefix=""):
        for one in patterns:
            route = prefix + str(one.pattern)
            if isinstance(one, URLResolver):
                yield from below(one.url_patterns, route)
            else:
                yield PLACEHOLDER.sub(r"<\1>", simplify_regex(route))

    tables = (get_resolver(), get_resolver("analysis.api"))
    return {route for one in tables for route in below(one.url_patterns)}


def who_may():
    """Each route's level for reading, and its level for changing."""
    lines = Path(__file__).with_name("who_may.txt").read_text().splitlines()
    rows = [line.split() for line in lines if line.startswith("/")]
    return {
        route.replace("<model>", f"surveys/{model}"): (read, change)
        for route, read, change in rows
        for model in ADMIN_MODELS
    }


def address(world, route, **replaced):
    study = world.study
    values = {
        "slug": study.slug,
        "number": 1,
        "token": world.response.token,
        "key": quote(quote(QUESTION_KEYS[0], safe="")),
        "response_id": world.response.pk,
        "analysis_id": world.analysis.pk,
        "upload_id": world.upload.pk,
        "pk": world.text_model.pk,
        "table": "results",
        "app_label": "surveys",
        "content_type_id": 1,
        "object_id": study.pk,
        "url": "nothing/",
    }
    uidb64, password_token = world.password_link.split("/")[3:5]
    particular = {
        "/test/": lambda: {"key": study.test_key},
        "/r/<token>/<number>/": lambda: {"token": world.unfinished.split("/")[2]},
        "/r/picture/": lambda: {"key": study.pictures.get().key},
        "/later/": lambda: {"token": world.unfinished.split("/")[2]},
        "/set-password/": lambda: {"uidb64": uidb64, "token": password_token},
        "/invitation/": lambda: {"token": world.invitation.split("/")[3]},
        "/tokens/": lambda: {"pk": world.users["owner"].api_tokens.get().pk},
        "/scales/": lambda: {"key": "E"},
        "/estimate": lambda: {"number": world.batch.pk},
        "/praise/": lambda: {"kind": "lists", "pk": world.acts.pk},
        "/version/": lambda: {"object_id": world.response.version_id},
        "/response/": lambda: {"object_id": world.response.pk},
        "/auditevent/": lambda: {"object_id": study.events.first().pk},
        "/user/": lambda: {"object_id": world.users["viewer"].pk},
    }
    for part, more in particular.items():
        values |= more() if part in route else {}
    path = PLACEHOLDER.sub(lambda found: str((values | replaced)[found[1]]), route)
    return path + "?table=results" * route.endswith("/exports/table/")


def body(world, route):
    """The API checks a body's shape before it looks at roles, so these have to be valid."""
    if route == "/api/text-uploads":
        file = table(["text", "calm"], *([text, n % 5] for n, text in enumerate(world.texts)))
        return {"name": "New", "text": "text", "labels": "calm", "author": "", "file": file}
    items = {item.key: "1" for item in questionnaire().with_role("item")}
    return {
        "/api/studies": {"slug": "new"},
        "/api/studies/<slug>/statistics": {"method": {"kind": "sample"}},
        "/api/studies/<slug>/analyses": {"name": "Who", "method": {"kind": "sample"}},
        "/api/studies/<slug>/analyses/<analysis_id>": {"name": "Who", "method": {"kind": "sample"}},
        "/api/studies/<slug>/training": {"models": "live"},
        "/api/studies/<slug>/erasures": {"response": world.response.pk},
        "/api/studies/<slug>/fusions": {"question": "..", "groups": "1+3", "reason": "Alike"},
        "/api/studies/<slug>/predictions": {"people": [items]},
        "/api/studies/<slug>/estimates": {"people": [items]},
        "/api/text-models": {"name": "New", "study": "ours"},
        "/api/text-models/<pk>/estimates": {"texts": world.texts[:1]},
        "/api/praise": {"acts": ["helped a friend"]},
    }.get(route, {})
