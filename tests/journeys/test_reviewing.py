from playwright.sync_api import expect

from tests.browsing import assert_accessible
from tests.support import wait_for

SLOW = 90_000
# No questions, so that the worker has no models to train.
SET_UP = """
from surveys.core.instruments import load_template
from surveys.fieldwork.simulation import add_simulated
from surveys.studies.services import create_study

template = load_template("persense")
items = template.replace(questions=template.with_role("item", "attention", "repeat"))
add_simulated(study=create_study(slug="s", questionnaire=items), people=120, careless=0.1)
"""


def test_a_researcher_reviews_people_adds_a_rule_and_reads_the_scales(install, page):
    install.python(SET_UP)
    install.serve()
    page.set_default_timeout(SLOW)
    install.sign_in(page)

    def follow(name):
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()

    def press(name, then):
        page.get_by_role("button", name=name, exact=True).click()
        expect(page.get_by_role("status")).to_contain_text(then, timeout=SLOW)

    def scored():
        page.reload()
        return "Careless score" in page.content()

    page.goto(f"{install.url}/studies/s/quality/")
    assert_accessible(page)
    follow("Review flagged people")
    wait_for(scored, "the worker's indices")
    assert_accessible(page)

    flagged = page.locator("[name=people]").count()
    page.get_by_label("Everyone on this page").check()
    page.get_by_label("Note").fill("Second thoughts")
    page.get_by_label("Note").press("Enter")
    press("Exclude", then=f"Excluded {flagged} people.")
    expect(page.get_by_text("Nobody to review")).to_be_visible()

    follow("Reviewed")
    page.locator(".people a").first.click()
    expect(page.get_by_label("Note")).to_have_value("Second thoughts", timeout=SLOW)
    assert_accessible(page)
    press("Undo review", then="The rules decide for 1 person again.")

    follow("Rules")
    page.get_by_label("Careless score").fill("1")
    page.get_by_label("Exclude exact copies").check()
    press("Preview", then="Nothing has changed yet.")
    assert_accessible(page)
    after = page.get_by_role("status").locator("strong").last.inner_text()
    press("Apply these rules", then="The rules now apply.")
    expect(page.get_by_text("exactly the same answers as an earlier person")).to_be_visible()
    follow("Flow")
    expect(page.get_by_text(f"Of 120 people who started, {after} are analysed.")).to_be_visible()

    for name in ("Indices", "Fieldwork", "Payment", "Results", "Scales", "Structure", "Openness"):
        follow(name)
        assert_accessible(page)
