from playwright.sync_api import expect

from tests.browsing import assert_accessible

STORIES = """\
I kept my promise to her, and she thanked me with a smile.
If you keep a promise, people trust you.
After keeping that silly promise I regretted it.
"""


def test_a_researcher_goes_from_a_corpus_to_survey_questions(install, page, tmp_path):
    (tmp_path / "stories.txt").write_text(STORIES)
    (tmp_path / "acts.csv").write_text("act\nkept a promise\nstole a wallet\nsaw a movie\n")
    install.environment["HF_HUB_CACHE"] = str(tmp_path)  # no model there: the base install
    install.serve()
    page.set_default_timeout(120_000)
    install.sign_in(page)

    page.get_by_role("link", name="Praise").click()
    page.get_by_role("link", name="Corpora").click()
    page.get_by_label("Name").fill("Stories")
    page.locator("[type=file]").set_input_files(tmp_path / "stories.txt")
    page.get_by_role("button", name="Add to the corpus").click()
    page.get_by_text("3 sentences from 1 file").wait_for()
    assert_accessible(page)

    page.get_by_role("link", name="One act").click()
    page.get_by_role("button", name="kept a promise").click()
    page.get_by_text("3 positive", exact=True).wait_for()
    page.get_by_label("Act", exact=True).fill("keeping promises")
    page.get_by_role("button", name="Judge").click()
    page.get_by_text("“keeping promises”").wait_for()
    expect(page.locator("#verdict")).to_have_text("Praiseworthy")
    assert_accessible(page)

    page.get_by_role("link", name="Lists").click()
    page.locator("[type=file]").set_input_files(tmp_path / "acts.csv")
    page.get_by_role("button", name="Judge the list").click()
    page.get_by_role("link", name="stole a wallet").wait_for()
    assert_accessible(page)
    page.get_by_role("button", name="Make survey questions").click()
    page.get_by_role("link", name="Review and publish").wait_for()
    assert_accessible(page)
