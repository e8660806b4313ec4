"""A small experiment that has every kind of question and of flow."""

from surveys.core.conditions import Condition
from surveys.core.question import Option, Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Group, Randomiser, Section


def options(*labels):
    return [Option(code=code, label=label) for code, label in enumerate(labels, start=1)]


def chose(key, *codes):
    return Condition(key=key, codes=codes)


def within(section, *questions):
    return [Question(section=section, **fields) for fields in questions]


def asked(key, text, kind="choice", **fields):
    return {"key": key, "text": text, "kind": kind, **fields}


STEPS = options("Never", "Sometimes", "Often")
RATING = {"options": STEPS, "ordered": True, "role": "item"}
AGE = {"role": "demographic", "minimum": 0, "maximum": 120, "decimals": 0, "unit": "years"}
IS_MINOR = Condition(key="age", operator="below", value="18")
SUMS = [
    Option(code=1, label="you keep $5"),
    Option(code=2, label="you lose $5", when=chose("frame", 2)),
]

EXPERIMENT = Questionnaire(
    title="Framing",
    markdown=True,
    consent="Please **read** this.",
    sections=[
        Section(key="about", title="About you"),
        Section(key="too_young", show_if=IS_MINOR, ends="screened_out", closing="Adults only."),
        Section(key="task", title="A choice"),
        Section(key="loss_only", show_if=chose("frame", 2)),
        Section(key="mood", instructions="How often did you feel this?", shuffle=True),
        Section(key="habits"),
        Section(key="last"),
    ],
    randomisers=[Randomiser(key="order", arms=[["mood"], ["habits"]])],
    groups=[
        Group(key="pets", text="Which pets do you have?", kind="several", least=1, shuffle=True),
        Group(key="how_often", text="How often do you do these?"),
        Group(key="rank", text="Rank these.", kind="ranking"),
        Group(key="split", text="Share 10 points.", kind="sum", total=10),
    ],
    questions=[
        *within(
            "about",
            asked("referrer", "Where the link was found", "parameter", required=False),
            asked("age", "How old are you?", "number", **AGE),
            asked("job", "What do you do?", options=options("Study", "Work", "Other")),
            asked("job_other", "Which?", "short_text", box_for=chose("job", 3), required=False),
            asked("pets_cat", "A cat", "tick", group="pets"),
            asked("pets_dog", "A dog", "tick", group="pets"),
            asked("pets_none", "None", "tick", group="pets", exclusive=True),
        ),
        *within(
            "task",
            asked("frame", "Frame", "assignment", options=options("Gain", "Loss")),
            asked("stakes", "Stakes", "assignment", options=options("Low", "Middle", "High")),
            asked("outcome", "The outcome's wording", "derived", options=SUMS),
            asked("anchor", "Anchor", "random_number", minimum=1, maximum=6),
            asked("story", "If you stop now, {{outcome}}.", "display", least_seconds=1),
            asked("gist", "Can you stop?", options=options("Yes", "No"), valid_if=chose("gist", 1)),
            asked("risk", "Above {{anchor}}?", "slider", minimum=0, maximum=100, decimals=0),
        ),
        *within("loss_only", asked("regret", "Do you regret it?", options=options("Yes", "No"))),
        *within("mood", *(asked(f"mood_{n}", f"Mood {n}", **RATING) for n in (1, 2, 3))),
        *within(
            "habits",
            *(asked(f"habit_{n}", f"Habit {n}", group="how_often", **RATING) for n in (1, 2)),
            *(asked(f"rank_{n}", f"Thing {n}", "number", group="rank") for n in (1, 2, 3)),
            *(asked(f"split_{n}", f"Pot {n}", "number", group="split", minimum=0) for n in (1, 2)),
        ),
        *within("last", asked("comment", "You have: {{pets}}. More?", "long_text", required=False)),
    ],
)
