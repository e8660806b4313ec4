"""Record what a release stores: `python -m tests.releases.record`, once per release.

Everyone in it is made up, and it is written on the base install's methods alone.
"""

import gzip
import json
import sqlite3
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.core.text.simulation import simulate_writing
from surveys.core.study_file import write_questionnaire
from tests.experiment import EXPERIMENT
from tests.support import PASSWORD, ROOT, Install
from tests.taking import Participant, take_survey

FOLDER = Path(__file__).parent
STUDY = """
title = "Made-up answers"
shuffle_items = true
shuffle_options = true

[[questions]]
include = "ipip-markers-50"

[[questions]]
key = "pet"
text = "Which pet would you choose?"
options = ["Cat", "Dog", "Fish", "Prefer not to say"]

[[questions]]
key = "story"
role = "text"
text = "Tell us about your day."
"""
CHANGES = f"""
from analysis.quality.exclusions import review
from surveys.core.instruments import numbered_options
from surveys.core.questionnaire import Question
from surveys.editor import question_services, services
study, user = Study.objects.get(slug="fielded"), User.objects.get()
user.set_password({PASSWORD!r})
user.save()
review(study=study, response_ids=[2], decision="exclude", note="Hurried", user=user)
tea = Question(key="tea", text="Tea or café?", options=numbered_options(["Tea", "Café"]))
question_services.add_questions(study=study, questions=[tea], user=user)
services.publish(study=study, user=user)
"""
TABLES = ("responses", "scores", "times", "order", "option_order", "texts", "fusions", "results")
# Commands whose output must stay the same. {folder} holds the files that they read.
PROBES = [
    *(["export", "fielded", "--table", table, "--identified"] for table in TABLES),
    ["export", "fielded", "--table", "codebook"],
    *(["export", "experiment", "--table", table] for table in ("responses", "shown", "texts")),
    ["analyses", "experiment", "--run", "1"],
    ["export", "imported", "--table", "responses", "--identified"],
    ["predict", "imported", "{folder}/answers.csv"],
    ["text_predict", "diaries", "{folder}/diaries.csv", "--text", "text"],
    ["praise", "{folder}/acts.csv", "--act", "act", "--corpus", "blog", "--method", "corpus"],
]


def write_inputs(folder):
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(rng.integers(0, 5, (40, 4)), columns=["a", "b", "c", "Hiphop, Rap"])
    answers = answers.assign(id=[f"p{n}" for n in range(40)], drink=rng.choice(["tea", "=x"], 40))
    answers.to_csv(folder / "answers.csv", index=False)
    scores = rng.uniform(1, 5, 24)
    texts = simulate_writing({"E": scores}, seed=0, signal=1)
    pd.DataFrame({"text": texts, "E": scores.round(1)}).to_csv(folder / "diaries.csv", index=False)
    (folder / "acts.csv").write_text("act\nkept a promise\n")


def probe(site, commands, folder):
    return site.outputs(*([word.format(folder=folder) for word in line] for line in commands))


def record(site, scratch, folder):
    write_inputs(folder)
    (scratch / "study.toml").write_text(STUDY)
    (scratch / "blog.txt").write_text("She kept her promise and everyone thanked her happily.\n")
    site.run("create_user", "owner@example.org")
    site.run(
        *("create_study", "fielded", "--file", scratch / "study.toml"),
        *("--open", "--owner", "owner@example.org"),
    )
    (scratch / "experiment.toml").write_text(write_questionnaire(EXPERIMENT))
    site.run("create_study", "experiment", "--file", scratch / "experiment.toml", "--open")
    server, entry = site.serve("--no-worker"), f"{site.url}/s/fielded/"
    for seed in range(36):
        take_survey(f"{entry}?PROLIFIC_PID={seed:024d}", seed=seed)
    part_way = Participant()
    part_way.start(entry)
    part_way.answer_page()
    part_way.close()
    site.python(CHANGES)
    take_survey(entry, seed=99)
    server.terminate()
    server.wait()

    site.run("fuse", "fielded", "pet", "1+3")
    site.run("train", "fielded")
    site.run("simulate", "experiment", "--people", 40)
    site.run("regress", "experiment", "--outcome", "risk", "--step", "age", "--save", "Risk by age")
    site.run("bundle", "fielded", "--output", folder / "bundle.zip")
    columns = ("--items", "a:c", "--questions", "Hiphop, Rap,drink", "--id", "id")
    site.run("import_responses", folder / "answers.csv", "--study", "imported", *columns)
    text = ("--name", "diaries", "--text", "text", "--labels", "E", "--method", "tfidf")
    site.run("text_train", folder / "diaries.csv", *text)
    site.run("corpus_add", "blog", scratch / "blog.txt")
    expected = {
        "outputs": list(zip(PROBES, probe(site, PROBES, folder), strict=True)),
        "part_way": part_way.link.removeprefix(site.url),
    }
    # Jobs name the machine that ran them.
    site.python("Job.objects.update(worker='')")
    with closing(sqlite3.connect(site.folder / "persense.sqlite3")) as database:
        expected["rows"] = count_rows(database)
        database.execute("VACUUM INTO ?", [str(scratch / "copy")])
    (folder / "persense.sqlite3.gz").write_bytes(gzip.compress((scratch / "copy").read_bytes()))
    (folder / "expected.json.gz").write_bytes(gzip.compress(json.dumps(expected).encode()))


def count_rows(database):
    ours = "type = 'table' AND (name LIKE 'surveys%' OR name LIKE 'analysis%')"
    tables = [name for (name,) in database.execute(f"SELECT name FROM sqlite_master WHERE {ours}")]
    return {name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables}


if __name__ == "__main__":
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    (release := FOLDER / project["version"]).mkdir()
    with tempfile.TemporaryDirectory() as scratch, Install(Path(scratch, "data")) as site:
        record(site, Path(scratch), release)
