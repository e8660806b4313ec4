from playwright.sync_api import expect

from tests.browsing import assert_accessible

PATIENCE = 90_000


def test_an_analyst_fuses_by_mouse_and_keyboard_and_a_worker_fills_in_the_scores(install, page):
    install.python("from tests.analysis.small_study import *; small_study(None, people=80)")
    install.serve()
    install.sign_in(page)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(f"{install.url}/studies/small/classifiers/")
    expect(page.locator(".heat td small")).to_have_count(27, timeout=PATIENCE)
    page.get_by_role("link", name="Random forest").click()
    expect(page.locator("[aria-sort=descending]")).to_have_text("Random forest")
    assert_accessible(page)

    page.get_by_role("link", name="President Trump").click()
    options, groups = page.locator(".fusion-option"), page.locator(".fusion-group")
    page.locator("#fusion-board").scroll_into_view_if_needed()
    options.filter(has_text="more countries").drag_to(options.filter(has_text="safer"))
    menu = options.filter(has_text="whole populations").get_by_role("combobox")
    menu.press("ArrowUp")
    page.keyboard.press("ArrowUp")
    expect(menu).to_be_focused()
    expect(groups.nth(0).get_by_role("listitem")).to_have_count(2)
    expect(groups.nth(1).get_by_role("listitem")).to_have_count(2)
    page.get_by_label("Name of Group 1").fill("For")
    page.get_by_label("Reason").fill("By side")
    expect(page.locator("#fusion-preview")).to_contain_text("answer is right", timeout=PATIENCE)
    expect(page.locator("#fusion-spoken")).to_contain_text("These groups", timeout=PATIENCE)

    page.get_by_role("button", name="Save fusion").click()
    comparison = page.locator("#fusion-comparison")
    expect(comparison).to_contain_text("eight classifiers’ mean gain", timeout=PATIENCE)
    expect(page.locator("#question-results")).to_contain_text("Perceptron", timeout=PATIENCE)
    expect(page.locator(".fusion-history")).to_contain_text(
        "For · Bad: it was discriminatory / Bad"
    )
    page.get_by_role("button", name="Suggest merges").click()
    expect(page.get_by_role("button", name="Try this").first).to_be_visible(timeout=PATIENCE)
    page.get_by_role("button", name="Use the paper’s merge").click()
    expect(page.get_by_label("Name of Group 2")).to_have_value("Opposes")
    assert_accessible(page)

    page.get_by_role("link", name="Fusion", exact=True).click()
    expect(page.get_by_text("By side")).to_be_visible()
    assert_accessible(page)
    assert errors == []
