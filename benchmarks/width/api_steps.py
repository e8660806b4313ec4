"""Every route of the API."""

from functools import partial
from typing import Any

import pandas as pd
from django.conf import settings

from analysis.models.text import TextBatch
from benchmarks.width.measures import SLUG
from benchmarks.width.site_steps import MODEL, column
from benchmarks.width.steps import STUDY, Step, latest, upload
from benchmarks.width.study_steps import a_person, an_analysis
from benchmarks.width.survey import FIRST_QUESTION

API, ANALYSIS = f"/api{STUDY}", {"analysis_id": an_analysis}
METHODS = [
    {"kind": "correlations"},
    {"kind": "regression", "outcome": "N", "steps": [["O", "C"], ["E", "A"]]},
    {"kind": "comparison", "outcome": "N", "groups": FIRST_QUESTION},
]
SAVED = {"name": "H2", "method": METHODS[0]}
call = partial(Step, status=200, by="program")


def people() -> Any:
    return pd.read_csv(settings.DATA_DIR / "items.csv").to_dict("records")


# Before anything changes the study, and after the page's text model has been trained.
READING = [
    call("the schema, loading the API", "/api/openapi.json"),
    call("list studies", "/api/studies"),
    call("a study", API),
    *(
        call(f"table {name}", f"{API}/tables/<table>{query}", at={"table": name})
        for name, query in (("responses", "?format=csv"), ("scores", ""), ("results", ""))
    ),
    call("report", f"{API}/report"),
    call("predictions", f"{API}/predictions", {"people": people}),
    call("estimates", f"{API}/estimates", {"people": people}),
    call("training status", f"{API}/training"),
    *(call(str(one["kind"]), f"{API}/statistics", {"method": one}) for one in METHODS),
    call("save an analysis", f"{API}/analyses", SAVED, status=201),
    call("list analyses", f"{API}/analyses"),
    call("a saved analysis", f"{API}/analyses/<analysis_id>", at=ANALYSIS),
    call("change it", f"{API}/analyses/<analysis_id>", SAVED | {"name": "H3"}, at=ANALYSIS),
    call(
        "delete it", f"{API}/analyses/<analysis_id>", {}, status=204, at=ANALYSIS, method="delete"
    ),
    call("the analysis plan", f"{API}/analysis-plan"),
    call("list text models", "/api/text-models"),
    call("a text model", "/api/text-models/<pk>", at=MODEL),
    call(
        "50 text estimates",
        "/api/text-models/<pk>/estimates",
        {"texts": partial(column, "texts.csv", "text", 50)},
        at=MODEL,
    ),
    call(
        "a batch of estimates",
        "/api/text-models/<pk>/estimates/<number>",
        at=MODEL | {"number": latest(TextBatch)},
    ),
    call("50 acts", "/api/praise", {"acts": partial(column, "acts.csv", "act", 50)}),
]
TABLE = {"name": "api", "text": "text", "labels": "O:N", "file": upload("texts.csv")}
CHANGING = [
    call("create a study", "/api/studies", {"slug": "by-api"}, status=201),
    call("queue training", f"{API}/training", {"models": "all"}, status=202),
    call("cancel training", f"{API}/training", {}, method="delete"),
    call("erase a person", f"{API}/erasures", {"response": a_person}),
    call("fuse", f"{API}/fusions", {"question": FIRST_QUESTION, "groups": "1+2"}, status=201),
    call("upload texts", "/api/text-uploads", TABLE, status=202),
    call("queue a text model", "/api/text-models", {"name": "api", "study": SLUG}, status=202),
]
