"""Users' text stays text, and nothing typed or pasted ends in a server error.

test_postgresql.py runs this file again, on the other database.
"""

import csv
import io
import json
import re
import zipfile
from base64 import b64decode
from functools import partial
from urllib.parse import parse_qs, unquote, urlencode, urlsplit
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from django.urls import resolve

from analysis.exports.registry import FORMATS, TABLES
from tests.guards.crawling import Document, field_kind, route_of
from tests.guards.routes import PLACEHOLDER, address, body, who_may
from tests.guards.world import AWKWARD, LONG_AWKWARD, QUESTION_KEYS, undone, work

HUGE, NUL = str(10**30), "a\0b"
TYPED = (LONG_AWKWARD, NUL, HUGE)


def assert_is_text(document):
    assert "x-out" not in document.names, document.url
    assert "BRACES" not in document.html, document.url


def assert_no_formula(content):
    for row in csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")):
        assert not [cell for cell in row if re.match(r"\s*([=@]|[-+][a-z])", cell)]


def faults_of(what, send):
    with undone():
        reply = send()
        content = reply.getvalue()
    if b"<x-out" in content and "html" in reply["Content-Type"]:
        return [f"{what}: markup got through"]
    return [f"{what}: {reply.exc_info[1]!r:.150}"] if reply.status_code >= 500 else []


def test_every_link_leads_to_a_page_on_which_text_is_text(world, pages):
    assert not {url: one.status_code for url, one in pages.items() if one.status_code >= 400}
    for reply in pages.values():
        assert_is_text(reply.document)
        assert not reply.has_header("X-Out")
        assert re.fullmatch(
            r'(attachment; filename="[\w.-]+")?', reply.get("Content-Disposition", "")
        )
        if reply["Content-Type"].startswith("text/csv"):
            assert_no_formula(reply.body)
    asked = [unquote(url) for url in pages if re.match("/studies/ours/questions/[^?]", url)]
    assert {resolve(path).kwargs["key"] for path in asked} == set(QUESTION_KEYS)


def test_chart_downloads_are_well_formed_and_hold_no_formula(world, pages):
    links = {link for reply in pages.values() for link in reply.document.downloads}
    awkward = set()
    for kind, content in (link.split(";base64,") for link in links if ";base64," in link):
        if kind == "data:text/csv":
            assert_no_formula(b64decode(content))
        else:
            for element in ElementTree.fromstring(b64decode(content)).iter():
                assert "x-out" not in element.tag + "".join(element.attrib)
        awkward |= {kind} if b"x-out" in b64decode(content) else set()
    assert awkward == {"data:text/csv", "data:image/svg+xml"}


@pytest.mark.parametrize("file_format", FORMATS)
def test_exports_give_text_back_as_text(world, file_format):
    for name in TABLES:
        for slug in ("ours", world.imported.slug)[: 1 + (name in ("responses", "texts"))]:
            query = f"table={name}&format={file_format}&labels=on&fused=on&identified=on"
            content = world.owner.get(f"/studies/{slug}/exports/table/?{query}").getvalue()
            if file_format == "csv":
                assert_no_formula(content)
            elif file_format == "xlsx":
                rows = openpyxl.load_workbook(io.BytesIO(content), read_only=True).active.rows
                assert "f" not in {cell.data_type for row in rows for cell in row}
            if name == "texts" and file_format in ("parquet", "json"):
                read = getattr(pd, f"read_{file_format}")
                assert read(io.BytesIO(content))["text"].iloc[-1].startswith(LONG_AWKWARD)
            elif name == "texts" and file_format == "sav":
                assert (
                    pyreadstat.read_sav(io.BytesIO(content))[0]["text"].iloc[-1].startswith(AWKWARD)
                )


def test_the_bundle_keeps_text_out_of_its_code_and_comes_back_whole(world):
    content = world.owner.post("/studies/ours/exports/bundle/").getvalue()
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert_is_text(Document("report.html", archive.read("report.html").decode()))
    for name in archive.namelist():
        assert "x-out" not in name
        if name.endswith(".csv"):
            assert_no_formula(archive.read(name))
        elif name.startswith("load."):
            assert b"x-out" not in archive.read(name)
    world.send("/import-bundle/", file=io.BytesIO(content), slug="copy")
    work()
    copy = world.users["owner"].memberships.get(study__slug="copy").study
    assert copy.versions.get().questionnaire == world.study.versions.first().questionnaire
    assert copy.fusions.get().reason == LONG_AWKWARD


def test_odd_ids_and_query_strings_are_no_server_error(world, pages):
    urls = {
        address(world, route, **{name: odd})
        for route in who_may()
        for name in set(PLACEHOLDER.findall(route)) - {"slug", "token", "upload_id"}
        for odd in (HUGE, "%00%FF%0A" if name in ("key", "object_id") else "0")
    }
    linked = {
        (route_of(url), field_kind(name)): (urlsplit(url).path, name)
        for url in pages
        for name in parse_qs(urlsplit(url).query)
    }
    asked = list(linked.values())
    paged = ("quality/review/", "classifiers/", "settings/audit/")
    asked += [(f"/studies/ours/{path}", "page") for path in paged]
    asked += [(f"/praise/lists/{world.acts.pk}/", "page"), ("/admin/surveys/response/", "p")]
    asked += [("/s/ours/", "PROLIFIC_PID"), ("/admin/surveys/response/", "id__in")]
    for path, name in asked:
        urls |= {f"{path}?{urlencode({name: odd})}" for odd in (NUL, HUGE, "²")}
    admin = world.client("admin")
    faults = [
        fault
        for url in urls
        for client in [admin if url.startswith("/admin/") else world.owner]
        for send in (client.get, client.post)[: 1 if "?" in url else 2]
        for fault in faults_of(f"{url:.120}", partial(send, url))
    ]
    assert not faults, "\n".join(sorted(faults))


def with_one_replaced(value, text):
    """Copies of a JSON value, each with `text` in place of one string or key."""
    if isinstance(value, list):
        yield from ([changed] for changed in with_one_replaced(value[0], text))
    elif isinstance(value, dict):
        yield value | {text: text}
        for key, inner in list(value.items())[:3]:
            yield from (value | {key: changed} for changed in with_one_replaced(inner, text))
    else:
        yield from (text, f"{value} {text}")


def test_no_string_in_a_json_body_is_a_server_error(world):
    faults = []
    for route in who_may():
        valid, url = body(world, route), address(world, route)
        for text in (*TYPED, "\ud83d") if valid and "file" not in valid else ():
            for changed in with_one_replaced(valid, text):
                send = partial(world.owner.post, url, json.dumps(changed), "application/json")
                faults += faults_of(f"{url} {changed!a:.100}", send)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("syntax", ['"', "*", "' OR 1=1 --", "& !", ":*", "NEAR(", "%", "\\"])
def test_search_syntax_in_an_act_is_not_run(world, syntax):
    def matches(act):
        asked = {"acts": [act], "corpus": AWKWARD}
        (found,) = world.owner.post("/api/praise", asked, "application/json").json()
        return len(found["sentences"])

    assert (matches("helped a friend"), matches(f"robbed a bank {syntax}")) == (3, 0)
