"""Small questionnaires for tests, written out or drawn at random."""

from hypothesis import strategies as st

from surveys.core.conditions import Condition
from surveys.core.question import PURPOSES, Option, Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.rescoring import with_scales
from surveys.core.scoring import Purpose, Scale, Step, Variable
from surveys.core.study_file import read_questionnaire

PETS = """
title = "Pets"
traits = { E = "Extraversion" }
scales = { agree = ["No", "Unsure", "Yes"] }

[[questions]]
key = "talk"
text = "I talk a lot."
trait = "E"
scale = "agree"

[[questions]]
key = "pet"
text = "Which pet?"
options = ["Cat", "Dog", "Fish"]

[[questions]]
key = "walks"
text = "Do you walk it?"
options = ["Daily", "Rarely"]
show_if = "pet"
show_if_answers = ["Dog"]

[[questions]]
key = "talk_again"
repeats = "talk"
"""


def pets(old="", new="", history=None):
    assert old in PETS
    return read_questionnaire(PETS.replace(old, new), history)


words = st.text(st.characters(codec="utf-8", exclude_characters="\0\r"), min_size=1, max_size=8)


ROLES = [role for role in Role if role is not Role.DISPLAY]


@st.composite
def options(draw):
    codes = draw(st.sampled_from([[1, 2], [1, 2, 3], [3, 1, 9]]))
    label = words | st.just("Prefer not to say")
    labels = draw(st.lists(label, min_size=len(codes), max_size=len(codes), unique=True))
    return tuple(
        Option(
            code=code,
            label=label,
            source_value=draw(st.none() | st.just(f"v{code}")),
            declines=code != 1 and draw(st.booleans()),
            screens_out=draw(st.booleans()),
        )
        for code, label in zip(codes, labels, strict=True)
    )


@st.composite
def questionnaires(draw):
    usual, questions = draw(options()), []
    for key in draw(st.lists(words, min_size=1, max_size=7, unique=True)):
        earlier = [question for question in questions if question.options]
        other = draw(st.sampled_from(earlier)) if earlier else None
        role = draw(st.sampled_from([role for role in ROLES if other or role is not Role.REPEAT]))
        fields = {"options": () if role is Role.TEXT else draw(st.just(usual) | options())}
        if role is Role.REPEAT:
            fields = {"repeats": other.key, "options": other.options}
        elif role is Role.ATTENTION:
            fields["expected"] = fields["options"][-1].code
        if other and draw(st.booleans()):
            fields["show_if"] = Condition(key=other.key, codes=(other.options[0].code,))
        flags = {name: draw(st.booleans()) for name in ("ordered", "required", "sensitive")}
        questions.append(Question(key=key, text=draw(words), role=role, **fields, **flags))
    asked = Questionnaire(
        title=draw(words),
        consent=f"{draw(words)}\n\n{draw(words)}",
        shuffle_items=draw(st.booleans()),
        questions=tuple(questions),
    )
    return asked.with_scoring(draw(scorings(asked)))


@st.composite
def scorings(draw, asked):
    """Up to two scales, which may share items, and a variable that is not read as it was asked."""
    scoring, keys = asked.scoring, [q.key for q in asked.questions if q.role in PURPOSES]
    if not keys:
        return scoring
    some_keys = st.lists(st.sampled_from(keys), min_size=1, unique=True)
    steps = [
        Step(label=f"step {n}", points=n) for n in draw(st.sampled_from([(1, 2, 3), (-1, 0.5, 4)]))
    ]
    worth = st.sampled_from([None, *(step.points for step in steps)])
    points = {
        key: {
            code: steps[0].points if code == 1 else draw(worth)
            for code in asked.question(key).labels
        }
        for key in keys
    }
    purpose = draw(st.sampled_from(Purpose))
    for key in draw(st.sampled_from([[], ["E"], ["E", "total"]])):
        items = draw(some_keys)
        scale = Scale(
            key=key,
            name=draw(words),
            steps=steps,
            items=items,
            reversed=[item for item in items if draw(st.booleans())],
            method=draw(st.sampled_from(["mean", "sum"])),
            purpose=purpose,
            feedback=draw(st.booleans()),
        )
        scoring = with_scales(scoring, [scale], {item: points[item] for item in items})
    if draw(st.booleans()):
        key = draw(st.sampled_from(keys))
        variable = Variable(purpose=purpose, ordered=draw(st.booleans()), points=points[key])
        scoring = scoring.replace(variables=scoring.variables | {key: variable})
    return scoring
