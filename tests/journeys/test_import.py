from playwright.sync_api import expect

from tests.browsing import assert_accessible

PATIENCE = 90_000
TABLE = "email,a,b,c,arrives\nann@example.org,1,2,3,late\nbo@example.org,5,4,4,early\n"


def test_a_researcher_uploads_corrects_the_preview_and_reaches_the_dashboard(install, page):
    install.serve()
    install.sign_in(page)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(f"{install.url}/import/")
    assert_accessible(page)
    file = {"name": "Pilot.csv", "mimeType": "text/csv", "buffer": TABLE.encode()}
    page.get_by_label("Data file").set_input_files(file)
    page.get_by_role("button", name="Upload and preview").click()

    tally = page.locator("#import-tally")
    expect(tally).to_have_text("Item: 3 · Question: 1 · Leave out: 1", timeout=PATIENCE)
    page.locator("#range-last").select_option("a")
    page.locator("#range-use").select_option("Question")
    page.get_by_role("button", name="Apply").click()
    expect(tally).to_have_text("Item: 2 · Question: 2 · Leave out: 1")
    page.get_by_text("Set the order").click()
    for step in ("late", "early"):
        page.get_by_role("button", name=step).click()
    assert_accessible(page)
    page.get_by_role("button", name="Check again").click()
    expect(page.get_by_text("Nothing has been imported yet")).to_be_visible(timeout=PATIENCE)
    # A question of numbers has a second list, which a range must not count as a column.
    expect(page.get_by_text("Read as")).to_be_visible()
    for end in ("#range-first", "#range-last"):
        page.locator(end).select_option("b")
    page.locator("#range-use").select_option("Leave out")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_label("b", exact=True)).to_have_value("ignore")
    expect(tally).to_have_text("Item: 1 · Question: 2 · Leave out: 2")
    page.goto(page.url)
    page.get_by_role("button", name="Import", exact=True).click()

    expect(page.get_by_role("heading", name="Your data is in")).to_be_visible(timeout=PATIENCE)
    assert_accessible(page)
    page.get_by_role("link", name="Go to the overview").click()
    page.wait_for_url("**/studies/pilot/")
    stored = install.python("print(Version.objects.get().questionnaire.question('arrives').labels)")
    assert stored == "{1: 'late', 2: 'early'}"
    assert not errors
