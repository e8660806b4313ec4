"""Questionnaires of release 0.1.0 keep their scores, except where those were wrong."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from surveys.core.question import IMPORTED
from surveys.core.questionnaire import Questionnaire, pool
from surveys.core.rescoring import check_scoring
from surveys.core.scores import scale_scores
from surveys.core.upgrades import scoring_of, without_keys
from surveys.models import Version
from surveys.studies.datasets import pool_answers
from tests.releases.record import FOLDER
from tests.surveys.scoring.studies import RIGHT_SCORE, STEPS

ANSWERS = (7, 1, 6, 5, 2, 4, 7, 3)
OPTIONS = [{"code": code, "label": label} for code, label in enumerate(STEPS, start=1)]
APPLIES = [option | {"label": f"Applies {option['label']}"} for option in OPTIONS[1:]]


def definition(options=OPTIONS, prefix="w", **fields):
    shared = {"role": "item", "trait": "W", "options": options} | fields
    questions = [
        {"key": f"{prefix}{n}", "text": "?", "reverse": n in (2, 5, 8), **shared}
        for n in range(1, 9)
    ]
    return {"title": "t", "traits": [{"key": "W", "name": "Warmth"}], "questions": questions}


def upgraded_scores(*versions):
    """Each version has one person, who gave the codes that come with it."""
    definitions = [without_keys(one) for one, _ in versions]
    scoring = scoring_of([one for one, _ in versions])
    check_scoring(pool([Questionnaire(**one) for one in definitions]).with_scoring(scoring))
    stored = [Version(pk=pk, definition=one) for pk, one in enumerate(definitions)]
    people = range(len(versions))
    answers = [bytes(codes) for _, codes in versions]
    dataset = pool_answers(stored, scoring, people, people, answers, [b""] * len(answers))
    found = scale_scores(dataset)
    return {key: [None if s != s else s for s in found[key].tolist()] for key in found}


@pytest.mark.parametrize(
    ("options", "codes", "score"),
    [
        (OPTIONS, ANSWERS, RIGHT_SCORE),
        (
            [o | {"code": 10 * o["code"]} for o in OPTIONS],
            [10 * a for a in ANSWERS],
            10 * RIGHT_SCORE,
        ),
        ([o | {"source_value": str(o["code"] - 4)} for o in OPTIONS], ANSWERS, RIGHT_SCORE - 4),
        ([*OPTIONS, {"code": 8, "label": "Prefer not to say"}], ANSWERS, RIGHT_SCORE),
        ([*OPTIONS, {"code": 8, "label": "Don't know"}], ANSWERS, RIGHT_SCORE),
        ([OPTIONS[0] | {"label": "Does not apply"}, *APPLIES], ANSWERS, RIGHT_SCORE),
        ([o | {"label": str(o["code"] - 1)} for o in OPTIONS], ANSWERS, RIGHT_SCORE - 1),
        (OPTIONS[::-1], ANSWERS, RIGHT_SCORE),
        (
            [
                {"code": 1, "label": "Skip", "declines": True},
                *(o | {"code": o["code"] + 1} for o in OPTIONS),
            ],
            [a + 1 for a in ANSWERS],
            RIGHT_SCORE,
        ),
    ],
)
def test_points(options, codes, score):
    assert upgraded_scores((definition(options), codes)) == {"W": [score]}


def test_an_imported_scale_may_give_several_steps_one_label():
    options = [OPTIONS[0], *(option | {"label": "-"} for option in OPTIONS[1:6]), OPTIONS[6]]
    assert upgraded_scores((definition(options, origin=IMPORTED), ANSWERS)) == {"W": [RIGHT_SCORE]}


def test_conditional_items_count_only_for_those_who_were_shown_them():
    conditional = definition()
    for question in conditional["questions"][4:]:
        question["show_if"] = {"key": "w1", "codes": [1]}
    assert upgraded_scores((conditional, [*ANSWERS[:4], 0, 0, 0, 0])) == {"W": [6.25]}


def test_questions_with_a_trait_become_an_outcome_scale():
    assert scoring_of([definition(role="question")]).scale("W").purpose == "outcome"


@pytest.mark.parametrize(("options", "score"), [(OPTIONS[:5], 3), (OPTIONS, 3.75)])
def test_a_trait_that_pooled_two_measures_becomes_two_scales(options, score):
    found = upgraded_scores((definition(), ANSWERS), (definition(options, "new"), [3] * 8))
    assert found == {"W": [None, score], "W_2": [RIGHT_SCORE, None]}


def test_a_drafts_keys_do_not_rescore_what_is_published():
    draft = definition(reverse=False)
    assert scoring_of([definition()], draft).scale("W").reversed == ("w2", "w5", "w8")


def test_a_database_with_a_wrong_score_is_repaired_by_the_migration(install):
    """The stored study is given a no-answer option that 0.1.0 scored, and took for a slip."""
    path = install.folder / "persense.sqlite3"
    for leftover in install.folder.glob("persense.sqlite3-*"):
        leftover.unlink()
    path.write_bytes(gzip.decompress((FOLDER / "0.1.0/persense.sqlite3.gz").read_bytes()))
    wrong = definition([*OPTIONS, {"code": 8, "label": "Prefer not to say"}])
    originals = wrong["questions"][:2]
    repeat = {"role": "repeat", "trait": None, "reverse": False}
    wrong["questions"] += [
        q | repeat | {"key": f"{q['key']}b", "repeats": q["key"]} for q in originals
    ]
    slips = [{"key": key, "kind": "repeat", "passed": False} for key in ("w1b", "w2b")]
    with closing(sqlite3.connect(path)) as database, database:
        study, slug = database.execute("SELECT id, slug FROM surveys_study").fetchone()
        for statement, value in (
            ("UPDATE surveys_version SET definition = ? WHERE study_id = ?", json.dumps(wrong)),
            ("UPDATE surveys_response SET answers = ? WHERE study_id = ?", bytes([*ANSWERS, 8, 8])),
            ("UPDATE surveys_response SET checks = ? WHERE study_id = ?", json.dumps(slips)),
            ("UPDATE surveys_response SET included = ?, review = '' WHERE study_id = ?", False),
        ):
            database.execute(statement, (value, study))
    printed = install.python(
        "from tests.surveys.scoring.studies import scores\n"
        f"study = Study.objects.get(slug={slug!r})\n"
        "finished = study.responses.filter(status='complete').exclude(source='test')\n"
        "print(set(scores(study)), {one.included for one in finished})"
    )
    assert printed == f"{ {RIGHT_SCORE} } { {True} }"
