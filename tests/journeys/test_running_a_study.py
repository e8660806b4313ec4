"""A researcher's work in the browser, from an empty site to a study that closes itself."""

from playwright.sync_api import expect

from tests.browsing import assert_accessible
from tests.journeys.taking import take_survey
from tests.support import PASSWORD
from tests.surveys.core.questionnaires import PETS

PATIENT = {"timeout": 60_000}


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_load_state()


def create_a_study(page):
    assert_accessible(page)
    follow(page, "New study")
    page.get_by_label("Name", exact=True).fill("Pets")
    upload = {"name": "pets.toml", "mimeType": "text/plain", "buffer": PETS.encode()}
    page.get_by_label("questionnaire file").set_input_files(upload)
    assert_accessible(page)
    press(page, "Create study")


def add_a_question_for_cat_people(page):
    follow(page, "Add a question")
    page.get_by_label("Wording").fill("Where does it sleep?")
    for row, label in enumerate(["Outside", "Nowhere", "On the bed"]):
        page.get_by_label("Label", exact=True).nth(row).fill(label)
    page.get_by_role("button", name="Remove").nth(1).click()
    page.get_by_role("button", name="Move", exact=True).nth(1).focus()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    press(page, "Add an option")
    page.keyboard.type("In a basket")
    rules = page.get_by_role("group", name="Who gets it")
    rules.get_by_role("button", name="Add a rule").click()
    rules.get_by_label("Earlier question").select_option("pet")
    rules.get_by_label("Cat", exact=True).check()
    expect(page.frame_locator(".participant").locator("form")).to_contain_text(
        "In a basket", **PATIENT
    )
    assert_accessible(page)
    press(page, "Save to the draft")
    expect(page.locator("#q-sleep")).to_contain_text("On the bed / Outside / In a basket")
    expect(page.locator("#q-sleep")).to_contain_text("Only if pet is “Cat”")


def move_it_up_by_keyboard(page):
    page.get_by_label("Move: sleep").focus()
    for key in ("ArrowUp", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#undo")).to_contain_text("moved sleep", **PATIENT)
    expect(page.locator(".entry").nth(2)).to_contain_text("sleep")
    expect(page.locator(".htmx-settling")).to_have_count(0)
    for key in ("ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".notice.error")).to_contain_text("does not come before", **PATIENT)
    assert_accessible(page)


def drag_it_down_and_undo_that(page):
    page.get_by_label("Move: sleep").drag_to(page.locator("#q-talk_again .hint").last)
    expect(page.locator(".notice.error")).to_have_count(0, **PATIENT)
    expect(page.locator(".entry").nth(2)).to_contain_text("walks")
    page.keyboard.press("Control+z")
    expect(page.locator(".entry").nth(2)).to_contain_text("sleep", **PATIENT)


def invite_a_viewer(page, browser):
    follow(page, "Team")
    page.get_by_label("E-mail address").fill("colleague@example.org")
    page.get_by_label("Role", exact=True).select_option("Viewer")
    press(page, "Invite")
    assert_accessible(page)
    colleague = browser.new_page()
    colleague.goto(page.locator("#invitation-link").inner_text())
    assert_accessible(colleague)
    for field in colleague.locator("[type=password]").all():
        field.fill(PASSWORD)
    press(colleague, "Save and sign in")
    return colleague


def test_a_study_is_designed_opened_shared_and_closes_at_its_target(install, browser, page):
    install.serve()
    install.sign_in(page, "researcher@example.org", admin=False)
    create_a_study(page)
    add_a_question_for_cat_people(page)
    move_it_up_by_keyboard(page)
    drag_it_down_and_undo_that(page)

    follow(page, "Review and publish")
    press(page, "Publish version 1")
    press(page, "Open the study")
    follow(page, "Settings")
    page.get_by_label("valid completes").fill("1")
    press(page, "Save settings")
    assert_accessible(page)

    colleague = invite_a_viewer(page, browser)
    follow(colleague, "Fieldwork")
    expect(colleague.locator("#live")).to_contain_text("Nobody has started yet")
    expect(colleague.get_by_role("button", name="Pause")).to_have_count(0)

    take_survey(page, f"{install.url}/s/pets/")

    # Nobody reloads: the worker closes the study, and the open page notices.
    expect(colleague.locator("#study-state")).to_have_text("Closed", **PATIENT)
    expect(colleague.locator("#live")).to_contain_text("Drop-off and time")
    assert_accessible(colleague)
    colleague.close()
