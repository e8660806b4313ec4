"""Taking a survey in a real browser, as a careful participant would."""

from tests.taking import Page, diligent_choice


def turn_page(page, name=None):
    """Press the forward button, or the one with this name, and wait for the next page."""
    button = page.get_by_text(name) if name else page.locator("button.primary")
    with page.expect_navigation():
        button.click()


def consent(page, url):
    page.goto(url)
    page.locator("[name=consent][value=yes]").check()
    turn_page(page)


def questions_on(page):
    return Page(page.url, 200, page.content()).questions


def answer_page(page, seed=0):
    for name, asked in questions_on(page).items():
        if asked.options:
            value = asked.options[diligent_choice(asked.text, asked.options, seed)]
            # Without waiting for scrolling and paint, which takes most of a long survey's time.
            page.dispatch_event(f'[name="{name}"][value="{value}"]', "click")
        elif asked.is_number:
            page.fill(f'[name="{name}"]', "34")
        else:
            page.fill(f'[name="{name}"]', "A few calm and friendly words about my day.")


def take_survey(page, url, seed=0):
    """Consent, answer every page and pass the checks. Leaves `page` on the closing page."""
    consent(page, url)
    while page.locator("[name=stamp]").count():
        answer_page(page, seed)
        turn_page(page)
        assert not page.locator(".problems").count()
