"""What researchers do, as opposed to look at: on the pages, and through the API."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Max
from django.test import Client

from analysis.core.text.methods import DEFAULT_METHOD
from analysis.jobs import runner
from analysis.models import Job
from analysis.models.text import TextModel
from benchmarks.width.commands import FIRST_QUESTION
from benchmarks.width.measures import ACTIONS, API, SLUG, Measure
from benchmarks.width.pages import signed_in, timed, visitor
from surveys.accounts.tokens import create_token
from surveys.core.question import Role
from surveys.models import Study
from surveys.studies.queries import pooled_questionnaire

STUDY = f"/studies/{SLUG}"
JSON: dict[str, Any] = {"content_type": "application/json"}
METHODS = [
    {"kind": "correlations"},
    {"kind": "regression", "outcome": "N", "steps": [["O", "C"], ["E", "A"]]},
    {"kind": "comparison", "outcome": "N", "groups": FIRST_QUESTION},
]


def upload(name: str) -> io.BytesIO:
    file = io.BytesIO((settings.DATA_DIR / name).read_bytes())
    file.name = name
    return file


def column(file: str, name: str, most: int) -> list[str]:
    return pd.read_csv(settings.DATA_DIR / file)[name][:most].tolist()


def ask(
    table: str, client: Client, name: str, url: str, data: Any = None, status: int = 200, **how: Any
) -> Measure:
    """A POST if there is data. Jobs outside the study are part of what the user waits for."""
    before = Job.objects.aggregate(last=Max("id"))["last"]
    started = Job.objects.filter(pk__gt=before, study=None)

    def work() -> None:
        reply = client.get(url) if data is None else client.post(url, data, **how)
        if reply.status_code != status:
            raise RuntimeError(f"{url} answered {reply.status_code}: {reply.getvalue()[-3000:]!r}")
        for _ in reply:
            pass
        runner.complete(started)

    measure = timed(table, name, work)
    if failed := started.filter(state=Job.State.FAILED).first():
        raise RuntimeError(f"{failed}: {failed.message}")
    return measure


def on_pages(client: Client, study: Study) -> Iterator[Measure]:
    do = partial(ask, ACTIONS, client)
    question = pooled_questionnaire(study).with_role(Role.QUESTION)[0]
    groups = {f"option_{one.code}": 1 + at % 2 for at, one in enumerate(question.options)}
    yield do("export responses", f"{STUDY}/exports/table/?table=responses")
    yield do("report", f"{STUDY}/exports/report/")
    yield do("preview a fusion", f"{STUDY}/fusions/preview/{question.key}", groups)
    yield do("suggest fusions", f"{STUDY}/fusions/suggestions/{question.key}", {})
    items = {"file": upload("items.csv"), "download": ""}
    yield do("predict from a file", f"{STUDY}/explorer/file/", items)
    yield do("upload and preview an import", "/import/", {"file": upload("answers.csv")}, 302)
    fields = {
        "name": "page",
        "text": "text",
        "labels": "O:N",
        "method": DEFAULT_METHOD,
        "folds": 10,
    }
    yield do("train on texts", "/text/new/file/", fields | {"file": upload("texts.csv")}, 302)
    estimate = f"/text/{TextModel.objects.latest('id').pk}/estimate/"
    yield do("estimate from a text", estimate, {"text": column("texts.csv", "text", 1)})
    yield do("judge an act", "/praise/?act=help+a+neighbour")
    yield do("judge a list", "/praise/lists/", {"file": upload("acts.csv"), "column": "act"}, 302)
    statistics = f"{STUDY}/statistics"
    yield do("a regression", f"{statistics}/regression/?outcome=N&step1=O&step1=C&step2=E&step2=A")
    yield do("a comparison", f"{statistics}/comparison/?outcome=N&groups={question.key}")
    pasted = {"shape": "statements", "pasted": "Am calm.\nAm busy.", "labels": "No\nYes"}
    yield do("paste questions", f"{STUDY}/questionnaire/paste/", pasted, 302)
    yield do("review a draft", f"{STUDY}/questionnaire/versions/")
    rules = {"failed_checks": 2, "longstring": 20}
    yield do("preview rules", f"{STUDY}/quality/rules/", rules)
    yield do("apply rules", f"{STUDY}/quality/rules/", rules | {"apply": ""}, 302)
    one = {"decision": "exclude", "people": [study.responses.latest("id").pk]}
    yield do("exclude a person", f"{STUDY}/quality/review/", one, 302)
    yield do("save a fusion", f"{STUDY}/fusions/question/{question.key}", groups, 302)


def through_the_api(study: Study) -> Iterator[Measure]:
    token = create_token(user=User.objects.get(), name="benchmark")
    do, api = partial(ask, API, visitor(HTTP_AUTHORIZATION=f"Bearer {token}")), f"/api{STUDY}"
    do("load the API", "/api/studies")
    yield do("list studies", "/api/studies")
    yield do("a study", api)
    yield do("create a study", "/api/studies", {"slug": "by-api"}, 201, **JSON)
    for table in ("responses?format=csv", "scores", "results"):
        yield do(f"table {table}", f"{api}/tables/{table}")
    people = pd.read_csv(settings.DATA_DIR / "items.csv").to_dict("records")
    yield do("predictions", f"{api}/predictions", {"people": people}, **JSON)
    yield do("training status", f"{api}/training")
    yield do("queue training", f"{api}/training", {}, 202, **JSON)
    question = pooled_questionnaire(study).with_role(Role.QUESTION)[1]
    yield do("estimates", f"{api}/estimates", {"people": people}, **JSON)
    for method in METHODS:
        yield do(method["kind"], f"{api}/statistics", {"method": method}, **JSON)
    saved = {"name": "H2", "method": METHODS[0]}
    yield do("save an analysis", f"{api}/analyses", saved, 201, **JSON)
    yield do("list analyses", f"{api}/analyses")
    yield do("a saved analysis", f"{api}/analyses/{study.analyses.latest('id').pk}")
    yield do("the analysis plan", f"{api}/analysis-plan")
    erased = {"response": study.responses.earliest("id").pk}
    yield do("erase a person", f"{api}/erasures", erased, **JSON)
    fusion = {"question": question.key, "groups": "1+2"}
    yield do("fuse", f"{api}/fusions", fusion, 201, **JSON)
    estimates = f"/api/text-models/{TextModel.objects.latest('id').pk}/estimates"
    yield do("50 text estimates", estimates, {"texts": column("texts.csv", "text", 50)}, **JSON)
    yield do("50 acts", "/api/praise", {"acts": column("acts.csv", "act", 50)}, **JSON)


def measure_actions(people: int, seed: int) -> Iterator[Measure]:
    study, client = Study.objects.get(slug=SLUG), signed_in()
    yield from on_pages(client, study)
    yield from through_the_api(study)
    confirmed = {"confirmation": SLUG}
    yield ask(ACTIONS, client, "delete the study", f"{STUDY}/settings/delete/", confirmed, 302)
