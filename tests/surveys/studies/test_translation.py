import re
import shutil
import subprocess

from persense_site.languages import installed_languages
from surveys.core.editing import WORDING, fingerprint
from surveys.editor.services import change_wording
from tests.support import ROOT, require
from tests.surveys.core.questionnaires import pets


def test_strings_are_extracted_and_a_catalogue_takes_effect(install, owner_client, study, settings):
    require(shutil.which("xgettext"), "needs gettext")
    source, locale = install.folder.parent / "source", install.folder / "locale"
    for folder in ("templates", "surveys"):
        shutil.copytree(ROOT / folder, source / folder)
    extract = [*install.command, "makemessages", "--locale=de", "--no-wrap"]
    subprocess.run(extract, cwd=source, env=install.environment, check=True, capture_output=True)

    catalogue = locale / "de" / "LC_MESSAGES" / "django.po"
    text = catalogue.read_text(encoding="utf-8")
    german = {"New study": "Neue Studie", "Viewer": "Lesend", "Continue": "Weiter geht's"}
    for english, translated in german.items():
        text, found = re.subn(f'(msgid "{english}"\nmsgstr ")', rf"\g<1>{translated}", text)
        assert found == 1, english
    catalogue.write_text(text, encoding="utf-8")
    subprocess.run(["msgfmt", catalogue, "-o", catalogue.with_suffix(".mo")], check=True)
    settings.LOCALE_PATHS, settings.LANGUAGES = [locale], installed_languages(locale)

    assert "Neue Studie" in owner_client.get("/", headers={"Accept-Language": "de-AT"}).text
    assert '<html lang="en"' in owner_client.get("/", headers={"Accept-Language": "fr"}).text
    assert "Deutsch" in owner_client.get("/accounts/me/").text
    owner_client.post("/accounts/language/", {"language": "de"})
    assert "Lesend" in owner_client.get("/studies/s/settings/team/").text

    # Participants get the questionnaire's language, whatever their browser prefers.
    preview = f"/s/s/test/{study.test_key}/"
    assert "Weiter geht" not in owner_client.get(preview).text
    seen = fingerprint(pets(), WORDING)
    change_wording(study=study, wording={"language": "de"}, seen=seen, user=None)
    assert "Weiter geht" in owner_client.get(preview).text
