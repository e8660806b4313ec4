"""Whole commands, each in a process of its own."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.width.measures import COMMANDS, SLUG, Measure, environment
from benchmarks.width.survey import FIRST_QUESTION, survey
from surveys.core.question import Role
from surveys.core.study_file import write_questionnaire

TABLES = (
    *("responses", "scores", "quality", "times", "shown", "order", "section_order", "option_order"),
    *("descriptives", "correlations", "results", "codebook"),
)
# In an order in which each finds what it needs.
LINES = {
    "--help": "--help",
    "show_study": f"show_study {SLUG}",
    **{f"export {table}": f"export {SLUG} --table {table}" for table in TABLES},
    "export responses, Parquet": f"export {SLUG} --table responses --format parquet",
    "export responses, SPSS": f"export {SLUG} --table responses --format sav",
    "export responses, Excel": f"export {SLUG} --table responses --format xlsx",
    "check_study": "check_study survey.toml",
    "create_study, from Qualtrics": "create_study q --file helping.qsf",
    "settle_study": "settle_study q --all",
    "add_picture": f"add_picture {SLUG} noise picture.png --alt Noise",
    "create_user": "create_user colleague@example.org",
    "create_token": "create_token colleague@example.org",
    "delete_user": "delete_user colleague@example.org",
    "describe": f"describe {SLUG}",
    "correlate": f"correlate {SLUG}",
    "regress": f"regress {SLUG} --outcome N --step O,C --step E,A --save H2",
    "compare": f"compare {SLUG} --outcome N --groups {FIRST_QUESTION}",
    "analyses": f"analyses {SLUG} --plan",
    "predict": f"predict {SLUG} items.csv",
    "train, nothing new": f"train {SLUG} --models live",
    "report": f"report {SLUG}",
    "backup": "backup backup.sqlite3",
    "restore": "restore backup.sqlite3",
    "bundle": f"bundle {SLUG} --output bundle.zip",
    # After the bundle, which would otherwise finish the grid that this begins.
    "fuse": f"fuse {SLUG} {FIRST_QUESTION} 1+2",
    "import_bundle": "import_bundle bundle.zip --study again",
    "import_responses": "import_responses answers.csv --study b --items i0:i{} --questions q0:q{}",
    "erase": f"erase {SLUG} --response 1",
    "text_train": "text_train texts.csv --name diary --text text --labels O:N",
    "text_predict": "text_predict diary texts.csv --text text",
    "corpus_add": "corpus_add stories corpus.txt",
    "praise": "praise acts.csv --act act --corpus stories",
    "praise_train": "praise_train acts.csv --name own --act act --label label",
}
BUILDING = {
    "create_study, in a new folder": f"create_study {SLUG} --file survey.toml --open",
    "simulate": f"simulate {SLUG} --people {{people}} --seed {{seed}}",
}


def timed(name: str, arguments: list[str], folder: Path) -> Measure:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "persense_site", *arguments],
        env=environment(folder / "restored" if name == "restore" else folder),
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    said = process.stderr.read() if process.stderr else b""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{name} failed: {said.decode()}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Measure(COMMANDS, name, usage.ru_utime + usage.ru_stime, f"{peak:.0f}")


def build(folder: Path, people: int, seed: int) -> Iterator[Measure]:
    (folder / "survey.toml").write_text(write_questionnaire(survey()), encoding="utf-8")
    for name, line in BUILDING.items():
        yield timed(name, line.format(people=people, seed=seed).split(), folder)


def measure(folder: Path, only: str) -> Iterator[Measure]:
    last = [len(survey().with_role(role)) - 1 for role in (Role.ITEM, Role.QUESTION)]
    for name, line in LINES.items():
        if re.search(only, name):
            yield timed(name, line.format(*last).split(), folder)
