"""Common lists of options, to start from."""

from collections import Counter

from django.utils.translation import gettext_lazy as _

from surveys.core.kinds import Kind
from surveys.core.questionnaire import Questionnaire
from surveys.core.scale_text import read_steps

MOST_OWN_LISTS = 8
PRESETS = {
    "agree5": (
        _("Agreement, 1 to 5"),
        "1 = Strongly disagree\n2 = Disagree\n3 = Neither agree nor disagree\n4 = Agree\n"
        "5 = Strongly agree",
    ),
    "agree7": (
        _("Agreement, 1 to 7"),
        "1 = Strongly disagree\n2 = Disagree\n3 = Somewhat disagree\n"
        "4 = Neither agree nor disagree\n5 = Somewhat agree\n6 = Agree\n7 = Strongly agree",
    ),
    "often": (
        _("Frequency, 0 to 4"),
        "0 = Never\n1 = Rarely\n2 = Sometimes\n3 = Often\n4 = Always",
    ),
    "yes": (_("No or yes"), "0 = No\n1 = Yes"),
}


def option_lists(questionnaire: Questionnaire) -> list[tuple[str, ...]]:
    """Their labels: first the ratings that the questionnaire uses most, then the presets."""
    ratings = (one for one in questionnaire.questions if one.ordered and one.kind is Kind.CHOICE)
    used = Counter(question.asked_labels for question in ratings)
    own = [labels for labels, _times in used.most_common(MOST_OWN_LISTS)]
    presets = [tuple(step.label for step in read_steps(steps)) for _name, steps in PRESETS.values()]
    return list(dict.fromkeys([*own, *presets]))
