"""A study of eight items on seven steps, of which 2, 5 and 8 are reversed."""

import json

from surveys.core.editing import fingerprint
from surveys.core.scores import scale_scores
from surveys.core.study_file import read_questionnaire
from surveys.editor import services
from surveys.editor.queries import draft_state
from surveys.models import Response, Study
from surveys.studies import responses
from surveys.studies.datasets import load_dataset
from surveys.studies.queries import current_version
from surveys.studies.services import create_study

STEPS = ["Never", "Very rarely", "Rarely", "Sometimes", "Often", "Very often", "Always"]
ANSWERS = [STEPS[step - 1] for step in (7, 1, 6, 5, 2, 4, 7, 3)]
RIGHT_SCORE = 5.875


def file_text(options=STEPS, top="", each="", prefix="w", items=8, reverse=(2, 5, 8)):
    listed = options if isinstance(options, str) else json.dumps(options)
    entries = (
        f'[[questions]]\nkey = "{prefix}{n}"\ntext = "Statement {prefix}{n}."\ntrait = "W"\n'
        f"reverse = {json.dumps(n in reverse)}\noptions = {listed}\n{each}\n"
        for n in range(1, items + 1)
    )
    return f'title = "Warmth"\ntraits = {{ W = "Warmth" }}\n{top}\n' + "\n".join(entries)


def open_study(text, owner=None, slug="s"):
    questionnaire = read_questionnaire(text)
    return create_study(slug=slug, questionnaire=questionnaire, owner=owner, state=Study.State.OPEN)


def upload(study, text):
    state = draft_state(study)
    questionnaire, seen = read_questionnaire(text, state.history), fingerprint(state.questionnaire)
    services.replace_questionnaire(study=study, questionnaire=questionnaire, seen=seen, user=None)


def answer(study, labels=ANSWERS):
    """Add a finished person, who chose these labels in the current version. None is no answer."""
    version = current_version(study)
    codes = [
        {label: code for code, label in question.labels.items()}[label] if label else 0
        for question, label in zip(version.questionnaire.questions, labels, strict=True)
    ]
    done = {"status": Response.Status.COMPLETE, "included": True}
    return study.responses.create(version=version, answers=bytes(codes), **done)


def scores(study, key="W"):
    found = scale_scores(load_dataset(study, responses.finished(study)))[key]
    return [None if score != score else round(score, 6) for score in found.tolist()]
