"""What goes wrong for participants in other survey tools, tried in a real browser."""

import gzip
import re

import pytest
from playwright.sync_api import expect

from tests.browsing import assert_accessible
from tests.journeys.taking import answer_page, consent, questions_on, take_survey, turn_page
from tests.support import Install
from tests.taking import Participant

SET_UP = """
from surveys.fieldwork.simulation import add_simulated
from tests.surveys.taking.small import SMALL, change, small_study
usual = {"questions": SMALL.questions[1:]}
small_study(**usual)
change(small_study(slug="lab", **usual), shared_computers=True)
change(small_study(slug="paid", **usual), panel={"kind": "prolific", "codes": {"complete": "C1"}})
first, *others = usual["questions"]
timed = first.replace(required=False, least_seconds=1, most_seconds=1)
small_study(slug="timed", questions=[timed, others[0].replace(page_break=True), *others[1:]])
change(small_study(slug="unopened", **usual), state="closed")
add_simulated(study=Study.objects.get(slug="full"), people=80)
Response.objects.update(source="imported")
"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def site(new_folder):
    with Install(new_folder()) as install:
        install.run("create_study", "full", "--open", "--template", "persense-markers")
        install.python(SET_UP)
        install.serve("--no-worker")
        yield install


def private_link(page):
    return re.match(r".*/r/[^/]+/", page.url)[0]


def on_the_server(page):
    """The current page's stored answers, as another device would get them."""
    elsewhere = Participant()
    questions = elsewhere.open(page.url).questions
    elsewhere.close()
    return {name: asked.value for name, asked in questions.items() if asked.value}


def choose(page, key, code):
    page.locator(f'[name="q-{key}"][value="{code}"]').check()


def test_the_whole_survey_is_light_private_and_accessible_to_its_results(site, page):
    replies, complaints = [], []
    page.on("response", lambda reply: replies.append(reply))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    take_survey(page, f"{site.url}/s/full/")
    expect(page.get_by_role("heading", level=1)).to_have_text("Your results")
    assert not complaints
    assert all(reply.url.startswith(site.url) for reply in replies)
    assets = {reply.url for reply in replies if reply.url.endswith((".css", ".js"))}
    assert 0 < sum(len(gzip.compress(page.request.get(url).body())) for url in assets) < 25_000
    expect(page.get_by_text("How typical were your answers?")).to_be_visible()
    assert_accessible(page)
    page.emulate_media(media="print")
    expect(page.locator("#private-link")).to_be_hidden()


def test_every_other_kind_of_page_is_accessible(site, page):
    page.goto(f"{site.url}/s/paid/")
    assert_accessible(page)
    page.goto(f"{site.url}/s/paid/?PROLIFIC_PID=a1")
    turn_page(page)
    assert_accessible(page)
    consent(page, page.url)
    link = private_link(page)
    turn_page(page)
    expect(page.locator(".problems")).to_be_focused()
    assert_accessible(page)
    page.goto(link + "later/")
    assert_accessible(page)
    page.goto(link)
    while "q-story" not in questions_on(page):
        answer_page(page)
        turn_page(page)
    assert_accessible(page)
    answer_page(page)
    turn_page(page)
    for path in ("", "writing/", "withdraw/"):
        page.goto(link + path)
        assert_accessible(page)
    site.sign_in(page)
    page.goto(f"{site.url}/studies/paid/field/recruit/")
    assert_accessible(page)


def test_a_scale_on_a_small_phone_is_one_stacked_labelled_group_per_item(site, page):
    page.set_viewport_size({"width": 320, "height": 600})
    consent(page, f"{site.url}/s/small/")
    radios = page.get_by_role("group", name="Statement w1.").get_by_role("radio").all()
    boxes = [radio.bounding_box() for radio in radios]
    assert (len({box["x"] for box in boxes}), len({box["y"] for box in boxes})) == (1, 5)


def test_it_works_without_javascript_or_cookies(site, browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        consent(page, f"{site.url}/s/small/")
        while questions := questions_on(page):
            context.clear_cookies()
            for name, asked in questions.items():
                field = page.locator(f'[name="{name}"]')
                field.last.check() if asked.options else field.fill("Words")
            turn_page(page)
        assert "You have finished" in page.content()


def test_number_keys_answer_and_enter_goes_on(site, page):
    consent(page, f"{site.url}/s/small/")
    page.keyboard.type("2544")
    expect(page.get_by_role("button", name="Continue")).to_be_focused()
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.locator("[name=q-pet]").first.check()
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert "q-pet_kind" in questions_on(page)
    page.goto(private_link(page) + "1/")
    assert list(on_the_server(page).values()) == ["2", "5", "4", "4"]


def test_answers_are_saved_as_they_are_given_and_an_optional_one_can_be_cleared(site, page):
    consent(page, f"{site.url}/s/small/")
    answer_page(page)
    turn_page(page)
    choose(page, "pet", 1)
    turn_page(page)
    choose(page, "toy", 2)
    expect(page.get_by_role("status")).to_have_text("Saved")
    assert on_the_server(page) == {"q-toy": "2"}
    page.get_by_role("button", name="Clear my answer").click()
    expect(page.get_by_role("status")).to_have_text("Saved")
    assert on_the_server(page) == {}


def test_answers_given_offline_survive_the_tab_closing(site, page):
    consent(page, f"{site.url}/s/small/")
    page.context.set_offline(True)
    choose(page, "w1", 3)
    expect(page.get_by_role("status")).to_contain_text("No connection")
    page.close()
    page.context.set_offline(False)
    page = page.context.new_page()
    page.goto(f"{site.url}/s/small/")
    page.get_by_role("link", name="Carry on where you left off").click()
    expect(page.get_by_role("status")).to_have_text("Saved")
    assert on_the_server(page) == {"q-w1": "3"}
    assert page.evaluate("localStorage.length") == 0


def test_a_last_page_sent_offline_goes_through_when_the_connection_is_back(site, page):
    consent(page, f"{site.url}/s/small/")
    while "q-story" not in questions_on(page):
        answer_page(page)
        turn_page(page)
    page.context.set_offline(True)
    page.fill("textarea", "Written in a tunnel")
    page.get_by_role("button", name="Finish").click()
    expect(page.get_by_role("status")).to_contain_text("No connection")
    page.context.set_offline(False)
    expect(page.get_by_role("heading", level=1)).to_have_text("Your results")
    assert "Written in a tunnel" in page.request.get(private_link(page) + "answers.csv").text()


def test_back_reload_and_double_clicks_keep_to_one_response(site, page):
    consent(page, f"{site.url}/s/small/")
    link = private_link(page)
    page.go_back()
    page.locator("[name=consent][value=yes]").check()
    turn_page(page)
    assert private_link(page) == link
    answer_page(page)
    with page.expect_navigation():
        page.get_by_role("button", name="Continue").dblclick()
    page.reload()
    assert page.url == link + "2/"


def test_without_javascript_back_and_a_break_lose_nothing_even_in_a_lab(site, browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        consent(page, f"{site.url}/s/lab/")
        link = private_link(page)
        choose(page, "w1", 2)
        turn_page(page)
        choose(page, "w1", 4)
        turn_page(page, "Take a break")
        page.go_back()
        expect(page.locator(".problems")).to_contain_text("3 questions")
        page.go_back()
        page.go_back()
        page.locator("[name=consent][value=yes]").check()
        turn_page(page)
        assert (private_link(page), on_the_server(page)) == (link, {"q-w1": "4"})


def test_reloading_the_list_of_missed_questions_keeps_a_later_change(site, page):
    consent(page, f"{site.url}/s/small/")
    choose(page, "w1", 2)
    turn_page(page)
    choose(page, "w1", 5)
    expect(page.get_by_role("status")).to_have_text("Saved")
    page.reload()
    assert on_the_server(page) == {"q-w1": "5"}


@pytest.mark.parametrize("comes_back_by", ["reconnecting", "reopening"])
def test_a_phone_that_was_offline_does_not_undo_the_laptops_answers(site, page, comes_back_by):
    consent(page, f"{site.url}/s/small/")
    first_page, context = page.url, page.context
    context.set_offline(True)
    page.keyboard.type("1144")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("No connection")
    laptop = Participant()
    laptop.open(first_page)
    laptop.answer_page(w1=5, w2=5)
    laptop.close()
    if comes_back_by == "reopening":
        page.close()
    context.set_offline(False)
    if comes_back_by == "reopening":
        (page := context.new_page()).goto(first_page)
    expect(page.get_by_role("alert")).to_contain_text("That page was out of date")
    assert list(on_the_server(page).values()) == ["5", "5", "4", "4"]


def test_continue_waits_for_a_connection_that_died_unnoticed(site, page):
    consent(page, f"{site.url}/s/small/")
    answer_page(page)
    expect(page.get_by_role("status")).to_have_text("Saved")
    page.route("**/r/**", lambda route: route.abort("connectionreset"))
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("status")).to_contain_text("No connection")
    page.unroute("**/r/**")
    turn_page(page)
    assert page.url.endswith("/2/")


def test_the_next_person_finds_nothing_in_the_history_of_a_cleared_computer(site, page):
    take_survey(page, f"{site.url}/s/small/")
    page.evaluate("localStorage.setItem('draft:another-study', 'q-w1=1')")
    turn_page(page, "Clear this computer")
    expect(page.get_by_text("Do you agree to take part?")).to_be_visible()
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0
    for _ in range(2):
        page.go_back()
        expect(page.get_by_role("heading", level=1)).to_have_text("This computer has been cleared")


def test_a_page_whose_time_is_up_turns_by_itself(site, page):
    consent(page, f"{site.url}/s/timed/")
    expect(page).to_have_url(re.compile(r"/2/$"))


def test_the_review_of_a_closed_study_stays_until_the_study_is_opened(site, page):
    def refresh():
        before = page.query_selector("#live")
        page.clock.fast_forward(5000)
        before.wait_for_element_state("hidden")

    site.sign_in(page, "opener@example.org")
    page.clock.install()
    page.goto(f"{site.url}/studies/unopened/field/")
    refresh()
    assert page.get_by_role("button", name="Open the study").count() == 1
    site.python("Study.objects.filter(slug='unopened').update(state='open')")
    refresh()
    expect(page.locator("#opening")).to_have_count(0)
