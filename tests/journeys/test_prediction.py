from playwright.sync_api import expect

from tests.browsing import assert_accessible

PREPARE = """
from analysis.jobs import kinds, runner
from surveys.core.instruments import load_template
from surveys.fieldwork.simulation import add_simulated
from surveys.studies.services import create_study

template = load_template("persense")
short = template.replace(questions=template.with_role("item") + template.with_role("question")[:5])
study = create_study(slug="s", questionnaire=short, owner=None)
add_simulated(study=study, people=150, signal=2)
for kind in (kinds.TRAIN_LIVE, kinds.EXPLAIN):
    runner.run_now(runner.enqueue(kind, subject="s", study=study))
"""


def test_a_researcher_reads_a_verdict_and_explores_an_audience(install, page):
    page.set_default_timeout(90_000)
    install.python(PREPARE)
    install.serve("--no-worker")
    install.sign_in(page)
    page.goto(f"{install.url}/studies/s/questions/")
    assert_accessible(page)

    page.locator(".verdicts a").first.click()
    page.get_by_text("Personality predicts this answer").wait_for()
    page.get_by_text("Answers by the other traits").click()
    assert_accessible(page)

    page.get_by_role("link", name="Explorer").click()
    page.wait_for_load_state()
    page.get_by_role("slider", name="Extraversion").press("End")
    page.get_by_role("heading", name="People who are high in Extraversion").wait_for()
    expect(page.locator(".slider", has_text="Extraversion")).to_contain_text("95")
    assert_accessible(page)

    page.get_by_role("link", name="A respondent").click()
    page.get_by_role("heading", name="Response 1").wait_for()
    assert_accessible(page)
    page.go_back()
    slider = page.get_by_role("slider", name="Extraversion")
    expect(slider).to_have_value("95")
    page.get_by_role("heading", name="People who are high in Extraversion").wait_for()

    page.context.set_offline(True)
    slider.press("Home")
    page.get_by_text("The board could not be updated").wait_for()
    page.context.set_offline(False)
    page.get_by_role("button", name="Show").click()
    page.get_by_role("heading", name="People who are low in Extraversion").wait_for()
    expect(page.get_by_text("The board could not be updated")).to_be_hidden()

    page.get_by_role("link", name="A file").click()
    page.wait_for_load_state()
    scores = {
        "name": "two.csv",
        "mimeType": "text/csv",
        "buffer": b"O,C,E,A,N\n1,2,3,4,5\n3,3,3,3,3",
    }
    page.locator("[type=file]").set_input_files(scores)
    page.get_by_role("button", name="Show").click()
    page.get_by_role("heading", name="The 2 people in two.csv").wait_for()
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download per person").click()
    assert download.value.suggested_filename == "s-predictions.csv"
