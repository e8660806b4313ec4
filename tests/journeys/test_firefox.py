"""The participant's journey in Firefox, whose history and form handling differ from Chromium's."""

import pytest
from selenium.webdriver.common.by import By

from tests.browsing import firefox
from tests.support import Install, wait_for
from tests.taking import Page, Participant, diligent_choice

SET_UP = """
from tests.surveys.taking.small import SMALL, change, small_study
change(small_study(questions=SMALL.questions[1:]), shared_computers=True)
"""


@pytest.fixture(scope="module")
def site(new_folder):
    with Install(new_folder()) as install:
        install.python(SET_UP)
        install.serve("--no-worker")
        yield install


def test_from_consent_to_results_with_back_reload_and_a_cleared_computer(site):
    def find(selector):
        return browser.find_element(By.CSS_SELECTOR, selector)

    def shows(words):
        wait_for(lambda: words in browser.page_source, words)
        wait_for(lambda: browser.execute_script("return document.readyState") == "complete", words)

    def agree():
        find("[name=consent][value=yes]").click()
        find("button.primary").click()
        shows("Page 1 of")
        return browser.current_url

    def answer_page_and_reach(words):
        for name, asked in Page("", 200, browser.page_source).questions.items():
            if not asked.options:
                find(f"[name={name}]").send_keys("Written in Firefox")
            elif name != "q-w1":
                value = asked.options[diligent_choice(asked.text, asked.options)]
                find(f"[name={name}][value='{2 if name == 'q-pet' else value}']").click()
        find("button.primary").click()
        shows(words)

    with firefox() as browser:
        browser.get(f"{site.url}/s/small/")
        first_page = agree()
        browser.back()
        assert agree() == first_page

        find("[name=q-w1][value='2']").click()
        find("button.primary").click()
        shows("3 questions need another look")
        find("[name=q-w1][value='5']").click()
        wait_for(lambda: find(".saving").text == "Saved", "the autosave")
        browser.refresh()
        assert find("[name=q-w1][value='5']").is_selected()

        for words in ("Page 2 of", "Tell us about your day", "Your results"):
            answer_page_and_reach(words)
        find("[data-clears-computer] button").click()
        shows("Do you agree to take part?")
        browser.back()
        shows("This computer has been cleared")

    answers = Participant().request(first_page.removesuffix("1/") + "answers.csv")[2]
    assert ("w1,Statement w1.,Always" in answers, "Written in Firefox" in answers) == (True, True)
