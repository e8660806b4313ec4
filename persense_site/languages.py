from pathlib import Path

from django.conf.locale import LANG_INFO


def installed_languages(locale_folder: Path) -> list[tuple[str, str]]:
    """English, and each language with a compiled catalogue, under its own name for itself."""
    catalogues = sorted(locale_folder.glob("*/LC_MESSAGES/django.mo"))
    codes = ["en", *(path.parts[-3].lower().replace("_", "-") for path in catalogues)]
    names = {code: info["name_local"] for code, info in LANG_INFO.items() if "name_local" in info}
    return [(code, names.get(code, code)) for code in dict.fromkeys(codes)]
