from pathlib import Path

from django.conf.locale import LANG_INFO


def installed_languages(locale_folder: Path) -> list[tuple[str, str]]:
    """English, and each language with a compiled catalogue, under its own name for itself."""
    catalogues = sorted(locale_folder.glob("*/LC_MESSAGES/django.mo"))
    codes = ["en", *(path.parts[-3].lower().replace("_", "-") for path in catalogues)]
    names = {code: str(LANG_INFO.get(code, {}).get("name_local", code)) for code in codes}
    return list(names.items())
