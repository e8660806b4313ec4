"""Columns whose names clash in SPSS or R keep their own answers, under the codebook's names."""

import shutil
import subprocess
import zipfile

import pyreadstat
from django.core.management import call_command

from tests.support import require
from tests.surveys.importing.stored import export, rows_of

TABLE = "a b,a_b,Source\n1,4,2\n2,5,3"


def test_spss_names_a_question_as_the_codebook_does(bring, tmp_path):
    bring(TABLE, "--items", "a b:Source")
    call_command("export", "data", "--table", "responses", "--output", tmp_path / "data.sav")
    names = {row["key"]: row["variable"] for row in rows_of(export(tmp_path, "data", "codebook"))}
    assert pyreadstat.read_sav(tmp_path / "data.sav")[0][names["Source"]].tolist() == [2, 3]


def test_r_does_not_take_a_renamed_column_for_another(bring, tmp_path):
    rscript = require(shutil.which("Rscript"), "needs R")
    bring(TABLE, "--items", "a b:Source")
    call_command("bundle", "data", "--output", tmp_path / "data.zip")
    zipfile.ZipFile(tmp_path / "data.zip").extractall(tmp_path)
    script = 'source("load.R"); with(responses, cat(format(a_b), format(a_b_2)))'
    assert subprocess.check_output([rscript, "-e", script], cwd=tmp_path, text=True) == "1 2 4 5"
