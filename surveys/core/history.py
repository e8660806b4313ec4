"""What a study has published, and so what its keys and option codes must go on meaning."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from surveys.core.codes import MAX_CODE, written
from surveys.core.describing import describe
from surveys.core.errors import InputError
from surveys.core.formatting import as_markdown
from surveys.core.frozen import first_repeated
from surveys.core.keys import EXPORT_COLUMNS
from surveys.core.kinds import Kind
from surveys.core.question import Option, Question, Role
from surveys.core.questionnaire import Questionnaire, pool
from surveys.core.sections import GroupKind

AS_NEW = "Save it as a new question, under a new key."
OTHER_KIND = f"has been published, so it cannot become another kind of question. {AS_NEW}"
INTERCHANGEABLE = ({Kind.NUMBER, Kind.SLIDER}, {Kind.SHORT_TEXT, Kind.LONG_TEXT})


@dataclass(frozen=True)
class Rewording:
    """New words for something already published. Only a person can say if they mean the same."""

    key: str
    before: str
    after: str


class History:
    def __init__(self, versions: Sequence[Questionnaire] = ()) -> None:
        self._versions = versions
        pooled = pool(versions) if versions else None
        self.questions = {one.key: one for one in pooled.questions} if pooled else {}
        self.groups = pooled.groups_by_key if pooled else {}
        self._codes: dict[tuple[str, str], int] = {
            (question.key, option.label): option.code
            for version in versions
            for question in version.questions
            for option in question.options
        }

    def options(self, key: str) -> dict[int, Option]:
        known = self.questions.get(key)
        return {option.code: option for option in known.options} if known else {}

    def assign_codes(
        self, key: str, wanted: Sequence[tuple[int | None, str]], avoid: Container[int] = ()
    ) -> list[int]:
        """Fill in (code, label) pairs: a label gets the code it had before, or one never used."""
        known = self.options(key)
        used = {code for code, _ in wanted if code}
        values = set(map(_stated_value, known.values()))
        fresh = (
            code
            for code in range(1, MAX_CODE + 1)
            if not (code in known or code in used or code in avoid or str(code) in values)
        )
        codes = []
        for stated_code, label in wanted:
            earlier = self._codes.get((key, label))
            code = stated_code or (
                earlier if earlier and earlier not in used else next(fresh, None)
            )
            if code is None:
                raise InputError(f"A question can have {MAX_CODE} options over all its versions.")
            used.add(code)
            codes.append(code)
        return codes

    def check(self, questionnaire: Questionnaire) -> None:
        """Refuse whatever would certainly change the meaning of a stored answer."""
        for question in questionnaire.questions:
            if problem := self._problem(question):
                raise InputError(f"Question {question.key!r} {problem}")
        for group in questionnaire.groups:
            known = self.groups.get(group.key)
            if group.key in self.questions or (known and known.kind != group.kind):
                raise InputError(f"Question {group.key!r} {OTHER_KIND}")
            if known and known.total != group.total:
                raise InputError(
                    f"Question {group.key!r} has been published, so its total cannot change. "
                    + AS_NEW
                )

    def rewordings(self, questionnaire: Questionnaire) -> list[Rewording]:
        found = [
            Rewording(group.key, self.groups[group.key].text, group.text)
            for group in questionnaire.groups
            if group.key in self.groups
        ]
        for question in questionnaire.questions:
            if known := self.questions.get(question.key):
                before = self.options(question.key)
                pairs = [(known.text, question.text)] + [
                    (_meaning(before[option.code]), _meaning(option))
                    for option in question.options
                    if option.code in before
                ]
                pairs += zip_longest(known.marks, question.marks, fillvalue="")
                found += [Rewording(question.key, old, new) for old, new in pairs]
        found = [one for one in found if not _reads_the_same(one, questionnaire.markdown)]
        then = {key: said for version in self._versions for key, said in _settings(version).items()}
        return found + [
            Rewording(key, then[key], now)
            for key, now in _settings(questionnaire).items()
            if then.get(key, now) != now
        ]

    def _problem(self, question: Question) -> str | None:
        known = self.questions.get(question.key)
        if question.key in self.groups:
            return OTHER_KIND
        if known is None:
            if question.key.lower() in EXPORT_COLUMNS:
                return "has the name of a column that exports add. Choose another key."
            return _shared_value(question.options)
        if (known.role is Role.TEXT) != (question.role is Role.TEXT):
            return f"has been published, so it cannot change to or from free text. {AS_NEW}"
        kinds = {known.kind, question.kind}
        if len(kinds) > 1 and kinds not in INTERCHANGEABLE:
            return OTHER_KIND
        if known.unit != question.unit and known.unit:
            return f"has been published in {known.unit}, so its unit cannot change. {AS_NEW}"
        ends = {(one.minimum, one.maximum) for one in (known, question)}
        if kinds == {Kind.SLIDER} and len(ends) > 1:
            return f"has been published as a slider, so its ends cannot change. {AS_NEW}"
        before = self.options(question.key)
        owners = {option.label.casefold(): option.code for option in before.values()}
        for option in question.options:
            owner = self._codes.get((question.key, option.label))
            owner = owner or owners.get(option.label.casefold(), 0)
            relabelled = option.code in before and before[option.code].label != option.label
            # Typing over an option and adding its label again would relabel its stored answers.
            retyped = (
                option.code not in before
                and owner in before
                and before[owner].label == option.label
            )
            if (relabelled or retyped) and owner not in (0, option.code):
                return (
                    f"gives the label “{option.label}” to option {option.code}, but stored answers "
                    f"with that label have the code {owner}. Move the option; do not retype it."
                )
            if option.code in before and _stated_value(before[option.code]) != _stated_value(
                option
            ):
                return f"has been published with another value for “{option.label}”. {AS_NEW}"
            if option.code in known.blank_codes and not option.declines:
                return (
                    f"has imported answers in which “{before[option.code].label}” means no answer, "
                    f"so that cannot become a real option. {AS_NEW}"
                )
        every_option = before | {option.code: option for option in question.options}
        if problem := _shared_value(every_option.values()):
            return problem
        is_scale = any(one.ordered or one.role is Role.ITEM for one in (known, question))
        if is_scale and list(known.points) != list(question.points):
            return (
                "has been published as a scale: adding, dropping or moving a step would change "
                f"what its stored answers mean. {AS_NEW} To change only what an option is worth, "
                "or to count it as no answer, open Scoring, under Design."
            )
        return None


def _settings(questionnaire: Questionnaire) -> dict[str, str]:
    """By key, what gives an answer its meaning besides the wording and the labels."""
    said = {one.key: _setting_of(one, questionnaire) for one in questionnaire.questions}
    rankings = (group.key for group in questionnaire.groups if group.kind is GroupKind.RANKING)
    return said | {key: f"Places from 1 to {len(questionnaire.rows[key])}" for key in rankings}


def _setting_of(question: Question, questionnaire: Questionnaire) -> str:
    if question.is_number:
        limits = (("from", question.minimum), ("up to", question.maximum))
        stated = (f"{word} {written(limit)}" for word, limit in limits if limit is not None)
        return " ".join(["A number", *stated, question.unit]).strip()
    if question.kind is Kind.DERIVED:
        return "; ".join(
            f"{one.value} if {describe(one.when, questionnaire)}" if one.when else one.value
            for one in question.options
        )
    return question.lead_in


def _reads_the_same(one: Rewording, markdown: bool) -> bool:
    """Turning formatting on escapes some signs, and changes no word."""
    escaped = (as_markdown(one.before, inline=inline) for inline in (True, False))
    return one.before == one.after or (markdown and one.after in escaped)


def _shared_value(options: Iterable[Option]) -> str | None:
    value = first_repeated(option.value for option in options)
    return f"would have two options that exports show as {value!r}." if value else None


def _stated_value(option: Option) -> str:
    """Its value, leaving aside one that merely follows its label."""
    return option.source_value or str(option.code)


def _meaning(option: Option) -> str:
    return f"{option.label} (counted as no answer)" if option.declines else option.label
