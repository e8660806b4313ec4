"""A simulated experiment with a planted interaction, and studies made from plain columns."""

import numpy as np

from surveys.core.codes import NUMBER_GIVEN
from surveys.core.dataset import Dataset
from surveys.core.question import Option, Question
from surveys.core.questionnaire import Questionnaire, scored
from surveys.models import Response, Study
from surveys.studies.bulk import insert_rows, stored_rows
from surveys.studies.revisions import mark_changed
from surveys.studies.services import create_study
from tests.experiment import options
from tests.keying import keyed

RATING = {"options": options("1", "2", "3", "4", "5"), "ordered": True}
GENDERS = [*options("Woman", "Man", "Other"), Option(code=4, label="Not saying", declines=True)]
ITEMS = ["e1", "e2", "e3"]
TRIAL = keyed(
    Questionnaire(
        title="Trial",
        questions=[
            Question(key="age", text="Age", kind="number", role="demographic"),
            Question(key="gender", text="Gender", role="demographic", options=GENDERS),
            Question(
                key="school",
                text="Schooling",
                role="demographic",
                options=options("Primary", "Secondary", "Degree"),
                ordered=True,
            ),
            Question(key="frame", text="Frame", kind="assignment", options=options("Gain", "Loss")),
            *(Question(key=key, text=key, role="item", **RATING) for key in ITEMS),
            Question(key="risk", text="Risk taken", kind="number"),
            Question(key="again", text="Would play again", options=options("No", "Yes")),
            Question(key="why", text="Why?", role="text", required=False),
        ],
    ),
    "E",
    ITEMS,
    name="Extraversion",
)
YES_FIRST = TRIAL.replace(
    questions=[
        one.replace(options=one.options[::-1]) if one.key == "again" else one
        for one in TRIAL.questions
    ]
)


def trial_columns(people=200, seed=0):
    """In the loss frame alone, each point of extraversion adds 5 to the risk taken."""
    random = np.random.default_rng(seed)
    trait, frame = random.normal(size=people), random.integers(1, 3, people)
    items = {key: (3 + trait + random.normal(0, 0.7, people)).round().clip(1, 5) for key in ITEMS}
    score = np.mean(list(items.values()), axis=0)
    return items | {
        "age": random.integers(18, 70, people).astype(float),
        "gender": random.choice([1, 2, 3, 4], people, p=[0.45, 0.4, 0.1, 0.05]),
        "school": random.integers(1, 4, people),
        "frame": frame,
        "risk": 50 + 5 * (score - 3) * (frame == 2) + random.normal(0, 4, people),
        "again": 1 + (trait + random.logistic(size=people) > 0),
    }


def dataset_of(columns, questionnaire=TRIAL):
    """`columns` holds codes, or numbers with NaN for none, by key."""
    people = len(next(iter(columns.values())))
    numbers = {
        one.key: np.asarray(columns.get(one.key, np.full(people, np.nan)), dtype=float)
        for one in questionnaire.numbers()
    }
    given = columns | {key: NUMBER_GIVEN * ~np.isnan(values) for key, values in numbers.items()}
    codes = np.array([given.get(key, np.zeros(people)) for key in questionnaire.positions]).T
    return Dataset(scored(questionnaire), np.arange(people), codes.astype(np.uint8), None, numbers)


def trial_study(owner, people=200, slug="trial"):
    study = create_study(slug=slug, questionnaire=TRIAL, owner=owner, state=Study.State.OPEN)
    return add_people(study, trial_columns(people)) if people else study


def add_people(study, columns, source="survey", questionnaire=TRIAL):
    dataset = dataset_of(columns, questionnaire)
    numbers = np.nan_to_num(np.column_stack(list(dataset.numbers.values())))
    answers = stored_rows(np.hstack([dataset.codes, numbers.view(np.uint8)]))
    same = {"status": "complete", "included": True, "token": None, "source": source}
    version = study.versions.get()
    insert_rows(Response, {"answers": answers}, study_id=study.pk, version_id=version.pk, **same)
    mark_changed(study.pk)
    study.refresh_from_db()
    return study
