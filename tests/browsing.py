"""Browsers, for journeys and screenshots."""

import shutil
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe, AxeResults
from playwright.sync_api import sync_playwright
from selenium import webdriver

from tests.support import require

WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


@contextmanager
def chromium():
    # The headless shell is the same engine without a browser's windows, and starts much sooner.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    program = require(next(filter(None, map(shutil.which, names)), None), "needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser
        browser.close()


def firefox():
    """Playwright needs a patched Firefox, so Selenium drives the system's own."""
    options = webdriver.FirefoxOptions()
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    options.binary_location = require(program, "needs Firefox")
    options.add_argument("-headless")
    # Given a driver, Selenium downloads nothing.
    driver = require(shutil.which("geckodriver"), "needs geckodriver")
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def assert_accessible(page):
    """No WCAG 2.2 AA violation and no sideways scrolling, at 320 px, in light and dark."""
    size = page.viewport_size
    page.set_viewport_size({"width": 320, "height": 700})
    # Axe.run would load the script again for each scheme, and describe what passed as well.
    page.evaluate(Axe().axe_script)
    options = {"runOnly": WCAG_22_AA, "reporter": "no-passes"}
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        results = AxeResults(page.evaluate("options => axe.run(options)", options))
        assert results.violations_count == 0, f"{page.url} {scheme}: {results.generate_report()}"
    assert page.evaluate("document.documentElement.scrollWidth") <= 320, page.url
    page.set_viewport_size(size)
