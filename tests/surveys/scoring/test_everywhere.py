"""A rescoring shows at once wherever answers are read."""

import io
import re

import pytest
from django.test import Client
from django.urls import reverse

from analysis.core.prediction.targets import Group
from analysis.exports.bundle_reading import import_bundle
from analysis.exports.bundle_writing import export_bundle
from analysis.exports.registry import TABLES
from analysis.fusion.services import fuse
from analysis.prediction.data import load_training_data
from surveys.accounts.tokens import create_token
from surveys.studies.queries import current_scoring
from tests.people import add_person
from tests.study_pages import study_pages
from tests.surveys.scoring.pages import OVERVIEW, question_page, restore, save, scale_page
from tests.surveys.scoring.studies import RIGHT_SCORE, STEPS, answer, file_text, open_study, scores

OUTCOMES = "".join(
    f'[[questions]]\nkey = "{key}"\ntext = "Your {key}?"\noptions = ["A", "B", "C", "D"]\n'
    for key in ("pet", "drink")
)


@pytest.fixture
def peopled(owner):
    study = open_study(file_text() + OUTCOMES, owner)
    for n in range(48):
        answers = {f"w{item}": 1 + (n * item + n // 7) % 7 for item in range(1, 9)}
        add_person(study, answers | {"pet": 1 + n % 4, "drink": 1 + n // 12})
    return study


def test_a_participant_sees_a_repaired_key_at_once(peopled, owner_client, client):
    person = answer(peopled, [STEPS[n - 1] for n in (7, 1, 6, 5, 2, 4, 7, 3)] + ["A", "A"])

    def shown():
        page = client.get(f"/r/{person.token}/results/").text
        return re.findall(r'"score">(.*?)</strong> <span class="hint">on a (.*?) scale', page)

    assert shown() == []
    save(owner_client, scale_page(), feedback="on")
    assert shown() == [(f"{RIGHT_SCORE:.1f}", "1–7")]
    save(owner_client, scale_page(), reversed=[], method="sum")
    assert shown() == [("35.0", "8–56")]


def test_options_that_are_worth_the_same_share_a_column_of_the_chart(owner, owner_client):
    study = open_study(file_text(["No", "Hardly", "Yes"], items=2), owner)
    for label in ("No", "Hardly", "Hardly", "Yes"):
        answer(study, [label] * 2)
    save(owner_client, scale_page(), steps="0 = No\n0 = Hardly\n1 = Yes")
    figure = owner_client.get("/studies/s/scales/items/W").context["figure"]
    assert list(figure.rows[0]) == ["w1", 0.75, 0.25]


@pytest.mark.parametrize(
    ("changes", "classes"),
    [
        (
            [
                (question_page("pet"), {"skip-2": "on"}),
                (scale_page(), {"method": "sum", "items": ["w1", "w2", "w3"]}),
                (question_page("w8"), {"purpose": "outcome"}),
                (question_page("drink"), {"purpose": "predictor"}),
            ],
            {"w8": 7, "pet": 3},
        ),
        (
            [
                (question_page("pet"), {"skip-3": "on", "skip-4": "on"}),
                (question_page("drink"), {"purpose": "background"}),
                (scale_page(), {"purpose": "outcome", "feedback": "on"}),
            ],
            {f"w{n}": 7 for n in range(1, 9)} | {"pet": 1},
        ),
    ],
)
def test_every_page_and_export_follows_a_rescoring(
    peopled, owner, owner_client, run_jobs, changes, classes
):
    for key in ("pet", "drink"):
        merged = [Group("A or B", (1, 2))]
        fuse(study=peopled, key=key, groups=merged, reason="Alike", user=owner)
    run_jobs("analysis.prediction")
    for url, fields in changes:
        save(owner_client, url, **fields)
    api = Client(headers={"Authorization": f"Bearer {create_token(user=owner, name='test')}"})
    data = load_training_data(peopled)
    assert {key: len(data.target(key).groups) for key in data.keys} == classes
    for _before_and_after_training in range(2):
        assert "overview" in study_pages(peopled, owner_client)
        downloads = [f"/api/studies/s/tables/{name}" for name in TABLES]
        own_results = f"/r/{peopled.responses.first().token}/results/"
        for url in (
            *downloads,
            own_results,
            reverse("export_report", args=["s"]),
            "/api/studies/s",
        ):
            reply = (api if url.startswith("/api/") else owner_client).get(url)
            assert (reply.status_code, bool(reply.getvalue())) == (200, True), url
        run_jobs("analysis.prediction")
    scale = api.get("/api/studies/s").json()["questionnaire"]["scoring"]["scales"][0]
    assert scale["purpose"] == current_scoring(peopled).scales[0].purpose


def test_a_bundle_keeps_a_history_that_can_be_restored(peopled, owner, owner_client, run_jobs):
    at_first = scores(peopled)
    save(owner_client, question_page("w1"), everywhere="on", **{"points-7": "none"})
    run_jobs()
    packed = io.BytesIO(b"".join(export_bundle(study=peopled).content))
    copy, _ = import_bundle(file=packed, slug="copy", user=owner)
    assert scores(copy) == scores(peopled) != at_first
    restore(owner_client, copy.scorings.first(), OVERVIEW.replace("/s/", "/copy/"))
    assert scores(copy) == at_first
