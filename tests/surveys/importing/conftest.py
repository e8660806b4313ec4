import io

import pytest
from django.core.management import call_command


@pytest.fixture
def bring(db, tmp_path):
    """Run import_responses on a path, some text or some rows, and return what it says."""

    def run(table, *options, study="data"):
        if isinstance(table, list):
            table = "\n".join(",".join(map(str, row)) for row in table)
        if isinstance(table, str):
            (tmp_path / "data.csv").write_text(table, encoding="utf-8")
            table = tmp_path / "data.csv"
        said = io.StringIO()
        call_command("import_responses", table, "--study", study, *map(str, options), stderr=said)
        return said.getvalue()

    return run


@pytest.fixture
def keys(tmp_path):
    def write(text):
        (tmp_path / "keys.csv").write_text(text, encoding="utf-8")
        return tmp_path / "keys.csv"

    return write
