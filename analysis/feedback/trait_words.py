"""The Big Five in plain words. Neither end of a trait is the better one."""

from dataclasses import dataclass

from django.utils.functional import Promise

from surveys.core.scoring import Scale
from surveys.web.languages import gettext_lazy as _


@dataclass(frozen=True, eq=False)
class TraitWords:
    name: Promise
    about: Promise
    low_end: Promise
    high_end: Promise
    low: Promise
    middle: Promise
    high: Promise


WORDS = {
    "openness": TraitWords(
        _("Openness"),
        _("Appetite for ideas, imagination and new experiences."),
        _("Practical"),
        _("Curious"),
        _("You lean towards the concrete and the proven. People like you keep plans grounded."),
        _("You enjoy a new idea when it is worth it, and are just as happy with what works."),
        _("You are drawn to ideas and new ways of seeing. People like you notice possibilities."),
    ),
    "conscientiousness": TraitWords(
        _("Conscientiousness"),
        _("How much you plan, organise and follow through."),
        _("Spontaneous"),
        _("Organised"),
        _("You prefer to take things as they come, which helps when plans have to change."),
        _("You can be orderly when it matters and easy-going when it does not."),
        _("You like to be prepared and to finish what you start. Others tend to rely on that."),
    ),
    "extraversion": TraitWords(
        _("Extraversion"),
        _("How much you seek out company and activity."),
        _("Reserved"),
        _("Outgoing"),
        _("You are at home in quieter settings, and may prefer a few close people to a crowd."),
        _("You enjoy company and time to yourself, and can move between the two."),
        _("Being with people tends to lift you, and you are often the one who gets things going."),
    ),
    "agreeableness": TraitWords(
        _("Agreeableness"),
        _("How far you put harmony and other people’s feelings first."),
        _("Direct"),
        _("Accommodating"),
        _("You tend to say what you think and stand your ground, even when that is awkward."),
        _("You care about getting along, and can still hold your position when you need to."),
        _("You tend to be warm and considerate, and quick to see another person’s side."),
    ),
    "neuroticism": TraitWords(
        _("Neuroticism"),
        _("How strongly you feel stress and worry. It is an everyday trait, not a diagnosis."),
        _("Steady"),
        _("Sensitive"),
        _("You tend to stay calm under pressure, and to recover quickly from setbacks."),
        _("Some things get to you and others pass you by, as they do for most people."),
        _("You feel things keenly. That can be tiring, and can also help you see trouble early."),
    ),
}
BUNDLED_KEYS = {name[0].upper(): name for name in WORDS}


def words_for(trait: Scale, bundled_key: str) -> TraitWords | None:
    """Only a bundled inventory's keys can be trusted: elsewhere, E may be Emotionality."""
    name = trait.name.casefold()
    translated = (words for words in WORDS.values() if str(words.name).casefold() == name)
    return WORDS.get(name) or next(translated, None) or WORDS.get(BUNDLED_KEYS.get(bundled_key, ""))


def name_of(trait: Scale) -> str:
    """One of the usual five names is translated, and any other is the researcher's own."""
    words = WORDS.get(trait.name.lower())
    return str(words.name) if words and trait.name.istitle() else trait.name
