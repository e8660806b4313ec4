"""Every kind of question in a real browser, and conditions drawn by many at once."""

import csv
import io
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from surveys.core.question import Option
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Group, Section
from tests.any_survey import take_any_survey
from tests.browsing import WCAG_22_AA, assert_accessible
from tests.experiment import RATING, asked, chose, options, within
from tests.journeys.taking import consent, turn_page
from tests.support import Install
from tests.surveys.taking.test_flow import FACTORIAL

DECLINE = [Option(code=1, label="Prefer not to say", declines=True)]
EVERY_KIND = Questionnaire(
    title="Every kind",
    sections=[Section(key="all", title="All at once", page_size=0)],
    groups=[
        Group(key="pets", text="Pets?", kind="several"),
        Group(key="rank", text="Rank these.", kind="ranking"),
        Group(key="split", text="Share these.", kind="sum", total=10),
    ],
    questions=within(
        "all",
        *(asked(f"m{n}", f"Mood {n}", **RATING) for n in (1, 2, 3)),
        asked("land", "Land?", options=options("Here", "There"), layout="dropdown"),
        asked("job", "Job?", options=options("Work", "Other")),
        asked("which", "Which job?", "short_text", box_for=chose("job", 2)),
        asked("cat", "A cat", "tick", group="pets"),
        asked("none", "No pet", "tick", group="pets", exclusive=True),
        asked("height", "Height?", "number", unit="m", options=DECLINE),
        asked(
            "joy",
            "Joy?",
            "slider",
            minimum=0,
            maximum=10,
            decimals=0,
            start=2,
            marks=["Low", "High"],
        ),
        *(asked(f"r{n}", f"Thing {n}", "number", group="rank") for n in (1, 2)),
        *(asked(f"s{n}", f"Pot {n}", "number", group="split") for n in (1, 2)),
        asked("why", "Why?", "long_text"),
        asked("story", "Read this.", "display", page_break=True, least_seconds=3600),
    ),
)
ANSWERS = {"m1": "1", "m2": "2", "m3": "3", "land": "2", "job": "2", "which": "Art", "cat": "0"}
ANSWERS |= {"none": "1", "height": "1.75", "joy": "5", "r1": "2", "r2": "1", "s1": "10", "s2": "0"}
SET_UP = """
from tests.journeys.test_kinds import EVERY_KIND, FACTORIAL
from tests.surveys.taking.small import open_study
open_study(EVERY_KIND, "kinds"), open_study(FACTORIAL, "cells")
"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def site(new_folder):
    with Install(new_folder()) as install:
        install.python(SET_UP)
        install.serve("--no-worker")
        yield install


def by_key(download):
    return {row[0]: row[3] or row[2] for row in list(csv.reader(io.StringIO(download)))[1:]}


def on_the_server(page):
    return by_key(page.request.get(page.url.rsplit("/", 2)[0] + "/answers.csv").text())


def test_every_kind_helps_its_answer_along_survives_a_lost_connection_and_is_accessible(site, page):
    complaints = []
    page.on("pageerror", lambda error: complaints.append(error))
    consent(page, f"{site.url}/s/kinds/")
    turn_page(page)
    assert_accessible(page)
    wide = Axe().run(page, options={"runOnly": WCAG_22_AA, "resultTypes": ["violations"]})
    assert wide.violations_count == 0, wide.generate_report()
    steps = page.get_by_role("group", name="Mood 2").get_by_role("radio")
    assert len({radio.bounding_box()["y"] for radio in steps.all()}) == 1

    page.context.set_offline(True)
    page.get_by_role("group", name="Mood 1").get_by_role("radio", name="Never").click()
    page.keyboard.type("23")
    page.get_by_label("Land?").select_option("2")
    page.get_by_label("Which job?").press_sequentially("Art")
    page.get_by_label("A cat").check()
    page.get_by_label("No pet").check()
    page.get_by_label("Prefer not to say").check()
    page.get_by_label("Height?").press_sequentially("1,75")
    slider = page.get_by_role("slider", name="Joy?")
    expect(slider).to_have_attribute("aria-valuetext", "No answer yet")
    expect(slider).to_have_value("2")
    slider.click()
    for row in ("Thing 1", "Thing 2"):
        page.get_by_text(row).click()
    page.get_by_label("Thing 1").press("ArrowDown")
    page.get_by_label("Pot 1").fill("10")
    expect(page.locator(".total")).to_contain_text("10 / 10")
    expect(page.locator(".field-error")).to_have_text(["Write an answer."])
    assert "Choose an answer" not in page.locator("main").inner_text()

    address, context = page.url.partition("?")[0], page.context
    page.close()
    context.set_offline(False)
    (page := context.new_page()).goto(address)
    expect(page.locator(".saving")).to_have_text("Saved")
    assert (on_the_server(page), complaints) == (ANSWERS, [])


def test_without_javascript_the_same_answers_can_be_given(site, browser):
    with browser.new_context(java_script_enabled=False) as context:
        consent(page := context.new_page(), f"{site.url}/s/kinds/")
        for key in ("m1", "m2", "m3", "job"):
            page.locator(f'[name="q-{key}"][value="{ANSWERS[key]}"]').check()
        for key in ("land", "r1", "r2"):
            page.select_option(f'[name="q-{key}"]', ANSWERS[key])
        for key in ("which", "height", "joy", "s1", "why"):
            page.fill(f'[name="q-{key}"]', ANSWERS.get(key, "Because"))
        page.get_by_label("No pet").check()
        turn_page(page)
        assert on_the_server(page) == ANSWERS | {"why": "Because"}


def test_a_paste_is_noted_and_the_countdown_holds_the_button_until_its_time(site, page):
    page.clock.install()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    consent(page, f"{site.url}/s/kinds/")
    page.evaluate("navigator.clipboard.writeText('Words from elsewhere. '.repeat(9))")
    page.get_by_label("Why?").press("Control+v")
    expect(page.locator("[name=pasted]")).to_have_count(1)
    expect(page.locator("[name=instant]")).to_have_count(0)
    fields = {f"q-{key}": value for key, value in ANSWERS.items() if key != "cat"}
    page.request.post(page.url, form=fields | {"q-none": "2", "q-why": "So."})
    page.evaluate("localStorage.clear()")
    page.goto(page.url.replace("/1/", "/2/"))
    forward = page.get_by_role("button", name="Finish")
    expect(forward).to_be_disabled()
    page.clock.fast_forward("01:00:01")
    expect(forward).to_be_enabled()
    turn_page(page)
    expect(page.get_by_role("alert")).to_contain_text("a little longer")


def test_people_who_enter_at_once_fill_every_cell_equally(site):
    def cell_of(seed):
        person = take_any_survey(f"{site.url}/s/cells/", FACTORIAL, seed=seed, first=1)
        answers = by_key(person.request(person.link + "answers.csv")[2])
        person.close()
        return answers["a"], answers["b"]

    with ThreadPoolExecutor(24) as pool:
        assert list(Counter(pool.map(cell_of, range(24))).values()) == [4] * 6
