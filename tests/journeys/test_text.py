from playwright.sync_api import expect

from tests.analysis.text import planted
from tests.browsing import assert_accessible
from tests.support import Install

PATIENCE = 240_000


def test_a_researcher_trains_on_a_table_and_tries_a_text(tmp_path, new_folder, page):
    content = planted.table(signal=3).assign(place="café").to_csv(index=False).encode("cp1252")
    page.set_default_timeout(PATIENCE)
    with Install(new_folder(), HF_HUB_CACHE=str(tmp_path / "no-models")) as install:
        install.serve()
        install.sign_in(page)
        page.get_by_role("link", name="Text", exact=True).click()
        page.get_by_role("link", name="Train a model").click()
        page.get_by_label("Name of the model").fill("Diaries")
        file = {"name": "diaries.csv", "mimeType": "text/csv", "buffer": content}
        page.get_by_label("Table").set_input_files(file)
        page.get_by_label("Columns of labels").fill("E:N")
        page.get_by_role("button", name="Train").click()

        page.get_by_label("Text", exact=True).fill(planted.OUTGOING)
        expect(page.get_by_text("which gives “café”")).to_be_visible()
        page.get_by_role("button", name="Estimate", exact=True).click()
        expect(page.locator(".marked-text mark.up").first).to_be_visible()
        assert_accessible(page)

        page.get_by_role("link", name="Accuracy").click()
        page.get_by_label("Adjective densities and counts").uncheck()
        page.get_by_label("Linguistic feature groups").uncheck()
        page.get_by_label("Word categories, with feature reduction").uncheck()
        page.get_by_role("button", name="Compare").click()
        expect(page.get_by_role("rowheader", name="Descriptors found")).to_be_visible(
            timeout=PATIENCE
        )
        assert_accessible(page)
