"""Every gettext message that a participant can be shown, read from the source."""

import ast
import re

from django.utils.translation.template import templatize

from tests.support import ROOT

TEMPLATES = (
    "taking/**/*.html",
    "feedback/*.html",
    "partials/copyable.html",
    "404.html",
    "50?.html",
)
CODE = ("surveys/taking/**/*.py", "analysis/feedback/*.py")
GETTEXT = {"_", "gettext", "gettext_lazy", "gettext_noop", "ngettext", "ngettext_lazy"}
LITERAL = r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
CALL = re.compile(rf"\b(?:n?gettext|_)\(({LITERAL})(?:, ({LITERAL}))?")


def participant_templates():
    return [path for pattern in TEMPLATES for path in sorted((ROOT / "templates").glob(pattern))]


def participant_code():
    return [path for pattern in CODE for path in sorted(ROOT.glob(pattern))]


def participant_messages():
    """Each message with the first file that has it."""
    found = {}
    for path in participant_templates():
        for call in CALL.findall(templatize(path.read_text(encoding="utf-8"))):
            for literal in filter(None, call):
                found.setdefault(ast.literal_eval(literal), path)
    for path in participant_code():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in GETTEXT:
                for text in (getattr(one, "value", None) for one in node.args[:2]):
                    if isinstance(text, str):
                        found.setdefault(text, path)
    return found
