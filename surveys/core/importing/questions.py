"""The options of columns that are in no scale: a new question's, or more for the study's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from surveys.core.errors import Advice, Message, Note
from surveys.core.importing import options
from surveys.core.importing.answers import Answers
from surveys.core.importing.number_steps import PLENTY
from surveys.core.importing.options import Step
from surveys.core.importing.plan import Plan
from surveys.core.importing.scale_steps import whole_steps
from surveys.core.importing.vocabularies import (
    VOCABULARIES,
    Vocabulary,
    closest_vocabulary,
    unplaced,
)
from surveys.core.importing.word_steps import offered_words
from surveys.core.question import IMPORTED, Option, Question, Role
from surveys.core.tables import Source
from surveys.core.tables.columns import list_names
from surveys.core.tables.spelling import canonical

MAX_KEY_LENGTH = 500
ORDER_EXAMPLE = '"COLUMN=low|middle|high"'
ORDER_ADVICE = Advice("If it is a step of the scale,", "order", ORDER_EXAMPLE)


def key_for(column: str) -> str:
    """A header that is a paragraph is too long for a key; its end tells it from its siblings."""
    return column if len(column) <= MAX_KEY_LENGTH else f"{column[:200]}…{column[-299:]}"


def new_question(source: Source, column: str, role: Role, **fields: object) -> Question:
    text = source.wording.get(column, column)
    basics = {"key": key_for(column), "text": text, "role": role, "origin": IMPORTED}
    return Question.model_validate(basics | {"required": False} | fields)


@dataclass
class OptionReader:
    """Reads the columns together, because items in words tend to share them."""

    source: Source
    plan: Plan
    # The columns that are items, by name.
    items: Mapping[str, Answers]
    _unordered: list[str] = field(default_factory=list)
    _mixed: list[str] = field(default_factory=list)

    def read(self, answers: Answers) -> tuple[list[Step], bool]:
        """A new column's options, and whether they have an order."""
        steps, ordered = self._steps(answers)
        if not ordered and answers.name in self.items and len(steps) > 2:
            self._unordered.append(answers.name)
        if not ordered and answers.numbers and answers.words:
            self._mixed.append(f"{answers.name} ({answers.spellings[answers.words[0]]})")
        return steps, ordered

    def extend(self, known: Question, answers: Answers, published: Sequence[Option]) -> Question:
        """Add options of the kind that the question has. Any others are refused on coding."""
        if answers.counts.keys() == answers.settled and answers.name not in self.plan.orders:
            return known
        steps, ordered = self._steps(answers)
        if not {answers.form(step.value) for step in steps} > answers.settled:
            return known
        if not ordered:
            given = {value for value, count in answers.counts.items() if count}
            # Labels where there were codes, or the reverse, would split every option in two.
            numeric = [
                not values.isdisjoint(answers.numbers) for values in (given, answers.settled)
            ]
            if numeric[0] != numeric[1] or (known.ordered and known.role is Role.ITEM):
                return known
        extended = options.as_options(answers, steps, published)
        codes = [one for one in known.options if one.missing_code and one not in extended]
        return known.replace(options=(*extended, *codes), ordered=ordered)

    def notes(self) -> list[Note]:
        notes: list[Note] = []
        if self._mixed:
            notes.append(
                "These hold words among their numbers, so their options have no order: "
                f"{list_names(self._mixed)}."
            )
        if self._unordered:
            text = (
                f"The order of the words in {list_names(self._unordered)} is not known, "
                "so they are numbered by the alphabet."
            )
            notes.append(Message(text, Advice("To set it,", "order", ORDER_EXAMPLE)))
        return notes

    @cached_property
    def _vocabulary_fits(self) -> dict[Vocabulary, int]:
        """How many items each fits, which settles one that only ever got "Sometimes"."""
        worded = [item.words for item in self.items.values() if item.words]
        return {one: sum(not unplaced(one, words) for words in worded) for one in VOCABULARIES}

    @cached_property
    def _shared_words(self) -> dict[Vocabulary, list[str]]:
        """The steps of all the items that use each vocabulary."""
        items: dict[Vocabulary, list[Answers]] = {}
        levels: dict[Vocabulary, dict[int, str]] = {}
        for item in self.items.values():
            if found := options.word_levels(item, self._vocabulary_fits):
                items.setdefault(found[0], []).append(item)
                levels.setdefault(found[0], {}).update(found[1])
        offered = {vocabulary: offered_words(items[vocabulary]) for vocabulary in items}
        return {
            vocabulary: words if certain else _in_order(levels[vocabulary])
            for vocabulary, (words, certain) in offered.items()
        }

    def _steps(self, answers: Answers) -> tuple[list[Step], bool]:
        column, item = answers.name, answers.name in self.items
        labels = self.source.value_labels.get(column, {})
        if order := self.plan.orders.get(column):
            return options.labelled(answers, options.given_steps(answers, order), labels), True
        if not answers.words:
            scale = self._given_scale(answers)
            return options.number_steps(answers, scale, labels, keep_spelling=not item), True
        found = options.word_levels(answers, self._vocabulary_fits)
        # Beside yes and no, "Don't know" is a third answer, not a step off a scale.
        if found and (item or len(found[1]) > 2 or not answers.off_scale):
            words = self._item_words(answers, *found) if item else _in_order(found[1])
            return options.labelled(answers, options.given_steps(answers, words), labels), True
        if item and answers.counts.keys() != answers.settled:
            _refuse_stray_word(answers)
        return options.unordered_steps(answers, labels), False

    def _given_scale(self, answers: Answers) -> Sequence[int]:
        if not (ends := self.plan.column_scales.get(answers.name)):
            return ()
        for value, number in answers.numbers.items():
            if not ends[0] <= number <= ends[1]:
                raise answers.error(value, f"its scale runs from {ends[0]} to {ends[1]}")
        return whole_steps(ends)

    def _item_words(
        self, answers: Answers, vocabulary: Vocabulary, levels: Mapping[int, str]
    ) -> list[str]:
        shared = self._shared_words[vocabulary]
        # A well-filled five-step item keeps its scale beside seven-step ones.
        stands_alone = answers.counts.total() >= PLENTY and len(levels) >= 5
        fits = set(answers.words) <= set(map(canonical, shared))
        return shared if fits and not stands_alone else _in_order(levels)


def _in_order(levels: Mapping[int, str]) -> list[str]:
    return [levels[level] for level in sorted(levels)]


def _refuse_stray_word(answers: Answers) -> None:
    """An unscored item may hold any words, but not a few odd ones on a known scale."""
    strays = closest_vocabulary(answers.words)[1]
    odd = (strays or answers.words)[0]
    if answers.numbers:
        raise answers.error(odd, "the other answers in that column are numbers", ORDER_ADVICE)
    if len(answers.words) - len(strays) >= 4:
        raise answers.error(odd, "its place on the scale is not known", ORDER_ADVICE)
