"""PerSense as users install it, away from the checkout."""

import re
import shutil
import subprocess
import sys
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from tests.support import PASSWORD, ROOT, Install, require

PIP = [sys.executable, "-m", "pip", "--quiet"]
OURS_ALONE = ["--no-deps", "--no-build-isolation"]


def from_a_wheel(folder):
    subprocess.run([*PIP, "wheel", *OURS_ALONE, "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("persense-*.whl"))


def from_git(folder):
    require(shutil.which("git") and (ROOT / ".git").exists(), "needs git and a clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [from_a_wheel, from_git])
def test_the_demo_works_beside_someones_own_analysis_py(source, tmp_path, page):
    target, work = tmp_path / "site-packages", tmp_path / "work"
    subprocess.run([*PIP, "install", *OURS_ALONE, "--target", target, source(tmp_path)], check=True)
    work.mkdir()
    for name in ("analysis.py", "surveys.py"):
        (work / name).write_text("open('ran', 'w'); raise SystemExit('A script of my own')")

    with Install(tmp_path / "data", PYTHONPATH=str(target)) as site:
        site.command = [target / "bin" / "persense"]
        assert site.python("import analysis; print(analysis.__file__)").startswith(str(target))
        demo = site.serve(command="demo", cwd=work, stdout=subprocess.PIPE, text=True)
        with demo.stdout:
            printed = "".join(demo.stdout.readline() for _ in range(7))
        survey, sign_in = re.findall(r"http://\S+", printed)
        for url in (survey, f"{site.url}/static/css/base.css"):
            with urlopen(url) as reply:
                assert reply.status == 200

        page.goto(sign_in)
        page.fill("[name=new_password1]", PASSWORD)
        page.fill("[name=new_password2]", PASSWORD)
        page.get_by_role("button", name="Save and sign in").click()
        page.goto(f"{site.url}/studies/demo/questions/")
        expect(page.locator("main")).to_contain_text("of 67 questions", timeout=120_000)
        expect(page.locator("main")).to_contain_text("Simulated data")
    assert not (work / "ran").exists()
