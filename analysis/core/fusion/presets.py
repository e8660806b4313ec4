"""The merges of the PerSense paper (Tables III and V to VII).

The paper lists the same options in different orders, so these go by wording, never by position.
"""

from analysis.core.prediction.targets import Group
from surveys.core.question import Question

PRESETS: dict[str, dict[str, tuple[str, ...]]] = {
    "travel_ban": {
        "Supports": (
            "Good: it made people in the US safer",
            "Good, but it should have covered more countries",
        ),
        "Opposes": (
            "Bad: it was discriminatory",
            "Bad: it punished whole populations for the September 11 attacks",
        ),
    },
    "health_care": {
        "Yes": ("Yes, it is a good idea",),
        "No": (
            "No, it would lower the quality of care",
            "No, the aim is good but taxes are high enough",
            "No, people should not have to pay for care they object to",
        ),
    },
    "party_values": {"Neither major party": ("Independents or the Green Party", "None of these")},
    "father_son_talk": {"Other subjects": ("Dating", "Sports", "Sex")},
    "sons_habit": {
        "Respect": ("Respect for women",),
        "Others": (
            "Tidying up after himself",
            "Bathroom etiquette",
            "Honesty",
            "Good manners",
            "Cleanliness",
        ),
    },
}


def preset_for(question: Question) -> list[Group]:
    """The paper's merge; none for another question, or if those options have been reworded."""
    code_of = {option.label: option.code for option in question.substantive_options}
    preset = PRESETS.get(question.key, {})
    if any(label not in code_of for labels in preset.values() for label in labels):
        return []
    return [
        Group(name, tuple(code_of[label] for label in labels)) for name, labels in preset.items()
    ]
