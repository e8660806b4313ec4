"""Small questionnaires for tests, written out or drawn at random."""

from hypothesis import strategies as st

from surveys.core.questionnaire import Condition, Option, Question, Questionnaire, Role, Trait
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
        role = draw(st.sampled_from([role for role in Role if other or role is not Role.REPEAT]))
        fields = {"options": () if role is Role.TEXT else draw(st.just(usual) | options())}
        if role is Role.REPEAT:
            fields = {"repeats": other.key, "options": other.options}
        elif role is Role.ATTENTION:
            fields["expected"] = fields["options"][-1].code
        elif role is Role.ITEM:
            fields["trait"] = draw(st.sampled_from([None, "E"]))
        if other and draw(st.booleans()):
            fields["show_if"] = Condition(key=other.key, codes=(other.options[0].code,))
        flags = {name: draw(st.booleans()) for name in ("ordered", "required", "sensitive")}
        questions.append(Question(key=key, text=draw(words), role=role, **fields, **flags))
    return Questionnaire(
        title=draw(words),
        consent=f"{draw(words)}\n\n{draw(words)}",
        traits=(Trait(key="E", name=draw(words)),),
        shuffle_items=draw(st.booleans()),
        questions=tuple(questions),
    )
