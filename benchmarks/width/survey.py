"""The study's questionnaire: the default survey, repeated to make it wide."""

import os

from surveys.core.instruments import load_template
from surveys.core.question import Question, Role
from surveys.core.questionnaire import Questionnaire

# In the environment, so that it reaches the process of each part.
COPIES_VARIABLE = "WIDTH_COPIES"
DIARY = Question(key="diary", text="Tell us about your day.", role=Role.TEXT)


def survey() -> Questionnaire:
    """Each copy has its own items, scales and questions."""
    default = load_template("persense")
    questions, scales = list(default.questions), list(default.scales)
    for copy in range(2, int(os.environ.get(COPIES_VARIABLE, 1)) + 1):
        questions += [
            one.replace(key=f"{one.key}_{copy}", text=f"{one.text} ({copy})")
            for one in default.with_role(Role.ITEM, Role.QUESTION)
        ]
        scales += [
            one.replace(
                key=f"{one.key}_{copy}",
                name=f"{one.name} {copy}",
                items=tuple(f"{key}_{copy}" for key in one.items),
                reversed=tuple(f"{key}_{copy}" for key in one.reversed),
            )
            for one in default.scales
        ]
    sections = [section.key for section in default.sections]
    questions.sort(key=lambda one: sections.index(one.section))
    questions.append(DIARY.replace(section=questions[-1].section))
    scoring = default.scoring.replace(scales=tuple(scales))
    return default.replace(questions=tuple(questions), scoring=scoring)


FIRST_QUESTION = survey().with_role(Role.QUESTION)[0].key
