"""Survey in, retrain, fusion, CSV out: in a browser, against a real server and Celery worker."""

import csv
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from surveys.core.instruments import load_template
from surveys.core.study_file import write_questionnaire
from tests.journeys.taking import take_survey
from tests.support import Install, Redis

PATIENCE_MS = 120_000
SIMULATED = 60


@pytest.fixture(params=["embedded", "postgresql-and-redis"])
def site(request, new_folder):
    with ExitStack() as running:
        servers = {}
        if request.param != "embedded":
            servers["PERSENSE_DATABASE_URL"] = request.getfixturevalue("new_database")()
            servers["PERSENSE_REDIS_URL"] = running.enter_context(Redis()).url
        yield running.enter_context(Install(new_folder(), **servers))


def test_a_response_is_counted_fused_and_exported(site, page, tmp_path):
    # A few of the questions keep the grid short; the demo's test runs all of them.
    whole = load_template("persense")
    kept = [q for q in whole.questions if q.role != "question" or q.key in ("trolley", "backyard")]
    (tmp_path / "study.toml").write_text(write_questionnaire(whole.replace(questions=kept)))
    site.run("create_study", "main", "--file", tmp_path / "study.toml", "--open")
    site.run("simulate", "main", "--people", SIMULATED, "--careless", 0, "--seed", 1)
    # The first real person would make simulated ones leave.
    site.python(
        "Study.objects.update(has_simulated=False); Response.objects.update(source='imported')"
    )
    site.serve()
    page.set_default_timeout(PATIENCE_MS)

    site.sign_in(page)
    page.goto(f"{site.url}/studies/main/")
    live = page.locator(".training-model").first
    expect(live).to_contain_text(f"Trained on {SIMULATED} people", timeout=PATIENCE_MS)

    with page.context.browser.new_context() as visitor:
        take_survey(visitor.new_page(), f"{site.url}/s/main/")
    page.reload()
    expect(live).to_contain_text(f"Trained on {SIMULATED + 1} people", timeout=PATIENCE_MS)

    page.get_by_role("link", name="Results", exact=True).click()
    page.get_by_role("link", name="Verdicts", exact=True).click()
    page.get_by_role("link", name="backyard").click()
    games = page.get_by_label("Playing games", exact=True).input_value()
    page.get_by_label("Swimming", exact=True).select_option(games)
    page.get_by_role("button", name="Save fusion").click()
    page.get_by_role("link", name="Classifiers", exact=True).click()
    fused = page.get_by_role("row").filter(has_text="Fused")
    expect(fused.locator("td small")).to_have_count(9, timeout=PATIENCE_MS)

    def download(table):
        with page.expect_download() as started:
            page.get_by_role("button", name=f"Download {table}").click()
        with started.value.path().open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    page.get_by_role("link", name="Export", exact=True).click()
    *simulated, person = download("responses")
    assert [row["source"] for row in simulated] == ["imported"] * SIMULATED
    assert (person["source"], person["status"], person["included"]) == (
        "survey",
        "complete",
        "true",
    )
    assert all(person[question.key] for question in kept)
    results = [row for row in download("results") if row["question"] == "backyard"]
    assert [(row["fusion"], row["n"]) for row in results] == [("1+5", str(SIMULATED + 1))] * 9
