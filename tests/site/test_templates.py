"""Mistakes in templates that only some questionnaires would bring to light."""

import re
from pathlib import Path

TEMPLATES = Path(__file__).parents[2] / "templates"


def test_no_template_reads_a_questionnaires_field_with_a_dot():
    """Django would find the question of that key first. The filter `its` does not."""
    templates = [path for path in TEMPLATES.rglob("*") if path.is_file()]
    dotted = re.compile(r"\{[{%][^}]*?(questionnaire\.\w+)")
    found = {path.name: dotted.findall(path.read_text("utf-8")) for path in templates}
    assert found
    assert {name: lookups for name, lookups in found.items() if lookups} == {}
