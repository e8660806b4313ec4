"""Remakes the manual's pictures by following the tutorials: `python -m docs.pictures.remake`."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from tests.browsing import chromium
from tests.support import ROOT, Install

FOLDER = Path(__file__).parent
EXAMPLES = ROOT / "examples"
PATIENCE_MS = 60_000


def save(page: Page, name: str, height: int, width: int = 1100) -> None:
    page.set_viewport_size({"width": width, "height": height})
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled")))
    picture.save(FOLDER / f"{name}.webp", lossless=True)


def follow(page: Page, *links: str) -> None:
    for link in links:
        page.get_by_role("link", name=link, exact=True).first.click()
        page.wait_for_load_state()


def new_study(page: Page, site: Install, name: str, slug: str, file: str) -> None:
    page.goto(site.url)
    follow(page, "New study")
    page.fill("[name=name]", name)
    page.fill("[name=slug]", slug)
    page.set_input_files("[type=file]", EXAMPLES / file)
    page.get_by_role("button", name="Create study").click()
    page.wait_for_url(f"**/{slug}/**")


def first_study(page: Page, site: Install) -> None:
    new_study(page, site, "Free time", "free-time", "first-study.toml")
    save(page, "editor", 900)
    site.run("simulate", "free-time", "--people", 300, "--seed", 1)
    site.run("train", "free-time")
    follow(page, "Overview")
    save(page, "overview", 860)
    follow(page, "Results", "Verdicts")
    save(page, "verdicts", 980)
    follow(page, "Fieldwork", "Recruit")
    survey = page.context.browser.new_page(reduced_motion="reduce")
    survey.goto(page.locator("a[href*='/test/']").first.evaluate("link => link.href"))
    survey.get_by_role("radio").first.check()
    survey.get_by_role("button", name="Continue").click()
    survey.locator("input[inputmode]").fill("30")
    survey.get_by_role("button", name="Continue").click()
    survey.get_by_text("Am the life of the party.").first.wait_for()
    save(survey, "phone", 640, width=360)


def from_qualtrics(page: Page, site: Install) -> None:
    new_study(page, site, "Helping (simulated)", "helping", "helping.qsf")
    site.run("settle_study", "helping", "--all")
    follow(page, "Data", "Import")
    page.set_input_files("[type=file]", EXAMPLES / "helping.csv")
    page.get_by_role("button", name="Upload and preview").click()
    page.set_input_files("[name=keys]", EXAMPLES / "helping-keys.csv")
    page.get_by_role("button", name="Check again").first.click()
    page.get_by_text("as in the questionnaire").first.wait_for()
    page.get_by_role("button", name="Import", exact=True).first.click()
    follow(page, "Go to the overview", "Results", "Correlations")
    save(page, "correlations", 790)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Install(folder) as site, chromium() as browser:
        site.serve()
        page = browser.new_page(reduced_motion="reduce")
        page.set_default_timeout(PATIENCE_MS)
        site.sign_in(page, "you@example.org")
        first_study(page, site)
        from_qualtrics(page, site)


if __name__ == "__main__":
    main()
