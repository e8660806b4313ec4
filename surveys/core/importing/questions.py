"""One question for each answer column: a new one, or the study's own with any new options."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from surveys.core.errors import Advice, Message, Note
from surveys.core.importing import options, scales
from surveys.core.importing.answers import Answers, count_answers
from surveys.core.importing.options import Step
from surveys.core.importing.plan import ROLES, Plan, ScoringKey
from surveys.core.importing.vocabularies import (
    VOCABULARIES,
    Vocabulary,
    closest_vocabulary,
    unplaced,
)
from surveys.core.instruments import load_inventory
from surveys.core.question import IMPORTED, Question, Role
from surveys.core.tables import Source
from surveys.core.tables.cells import missing_advice
from surveys.core.tables.columns import list_names
from surveys.core.tables.spelling import canonical

MAX_KEY_LENGTH = 500
ORDER_EXAMPLE = '"COLUMN=low|middle|high"'
ORDER_ADVICE = Advice("If it is a step of the scale,", "order", ORDER_EXAMPLE)


def new_question(source: Source, column: str, role: Role, **fields: object) -> Question:
    # A header that is a whole paragraph is too long for a key; its end tells it from its siblings.
    key = column if len(column) <= MAX_KEY_LENGTH else f"{column[:200]}…{column[-299:]}"
    text = source.wording.get(column, column)
    basics = {"key": key, "text": text, "role": role, "required": False, "origin": IMPORTED}
    return Question.model_validate(basics | fields)


@dataclass
class QuestionBuilder:
    """Builds the questions together, because items share their scale."""

    source: Source
    plan: Plan
    columns: Collection[str]
    missing: Collection[str]
    # Both by column: how new items are scored, and the questions that the study has.
    keys: Mapping[str, ScoringKey]
    known: Mapping[str, Question]
    notes: list[Note] = field(default_factory=list)

    def build(self) -> dict[str, Question]:
        questions, empty, unordered, mixed = {}, [], [], []
        for column, answers in self.answers.items():
            steps, ordered = self._steps(answers)
            if not steps or (self._is_item(column) and all(step.declines for step in steps)):
                empty.append(column)
            elif column in self.known:
                questions[column] = self._extended(answers, steps, ordered)
            else:
                questions[column] = self._new(answers, steps, ordered)
                if not ordered and self._is_item(column) and len(steps) > 2:
                    unordered.append(column)
                if answers.numbers and answers.words and not ordered:
                    mixed.append(f"{column} ({answers.spellings[answers.words[0]]})")
        for columns, note in (
            (empty, "Left out, because nobody answered them: {}."),
            (mixed, "These hold words among their numbers, so their options have no order: {}."),
        ):
            if columns:
                self.notes.append(note.format(list_names(columns)))
        if unordered:
            text = (
                f"The order of the words in {list_names(unordered)} is not known, "
                "so they are numbered by the alphabet."
            )
            self.notes.append(Message(text, Advice("To set it,", "order", ORDER_EXAMPLE)))
        self._note_scales(questions)
        self._note_missing_codes()
        return questions

    @cached_property
    def answers(self) -> dict[str, Answers]:
        return {
            column: count_answers(
                self.source.cells[column],
                self.missing,
                self.known.get(column),
                labels=self.source.value_labels.get(column),
                is_item=self._is_item(column),
            )
            for column in self.columns
        }

    @cached_property
    def traits(self) -> dict[str, str]:
        """The trait of each scored column."""
        return {column: self.keys[column].trait for column in self.columns if column in self.keys}

    @cached_property
    def number_scales(self) -> dict[str, range]:
        """The scale of each scored column, unless all of them hold words."""
        numeric = [self.answers[column] for column in self.traits if self.answers[column].numbers]
        if not numeric:
            return {}
        if self.plan.scale:
            return dict.fromkeys(self.traits, range(self.plan.scale[0], self.plan.scale[1] + 1))
        if self.inventory_labels:
            return dict.fromkeys(self.traits, scales.inventory_scale(numeric))
        shared = scales.observed_scale(numeric)
        by_trait = defaultdict(list)
        for answers in numeric:
            by_trait[self.traits[answers.name]].append(answers)
        own = {trait: scales.trait_scale(items, shared) for trait, items in by_trait.items()}
        return {column: own.get(trait, shared) for column, trait in self.traits.items()}

    @cached_property
    def inventory_labels(self) -> dict[str, str]:
        if not (self.plan.inventory and self.keys.keys() - self.known.keys()):
            return {}
        item = load_inventory(self.plan.inventory).items[0]
        return {option.value: option.label for option in item.options}

    @cached_property
    def vocabulary_fits(self) -> dict[Vocabulary, int]:
        """How many items each fits, which settles one that only ever got "Sometimes"."""
        items = [self.answers[column].words for column in filter(self._is_item, self.columns)]
        return {
            vocabulary: sum(not unplaced(vocabulary, words) for words in items if words)
            for vocabulary in VOCABULARIES
        }

    @cached_property
    def word_scales(self) -> dict[Vocabulary, dict[int, str]]:
        """Every step that any item uses or implies, by vocabulary."""
        seen: dict[Vocabulary, dict[int, str]] = defaultdict(dict)
        for column in filter(self._is_item, self.columns):
            if found := options.word_levels(self.answers[column], self.vocabulary_fits):
                seen[found[0]] |= found[1]
        return {vocabulary: vocabulary.complete(levels) for vocabulary, levels in seen.items()}

    def _is_item(self, column: str) -> bool:
        known = self.known.get(column)
        return (known.role if known else ROLES[self.plan.uses[column]]) is Role.ITEM

    def _steps(self, answers: Answers) -> tuple[list[Step], bool]:
        """The column's options, and whether they have an order."""
        column, item = answers.name, self._is_item(answers.name)
        labels = self.source.value_labels.get(column, {})
        if order := self.plan.orders.get(column):
            return options.labelled(answers, options.given_steps(answers, order), labels), True
        scale = self.number_scales.get(column)
        if scale == scales.INVENTORY_SCALE and self.inventory_labels:
            labels = labels | self.inventory_labels
        named = scale and set(answers.words) <= set(map(canonical, labels.values()))
        if named or not answers.words:
            if scale:
                scales.check_within(answers, scale, whole=bool(self.inventory_labels))
            return options.number_steps(answers, scale or (), labels, keep_spelling=not item), True
        found = options.word_levels(answers, self.vocabulary_fits)
        # Beside yes and no, "Don't know" is a third answer, not a step off a scale.
        if found and (item or len(found[1]) > 2 or not answers.off_scale):
            levels = self._word_scale(answers, *found) if item else found[1]
            return options.labelled(answers, options.word_steps(answers, levels), labels), True
        if item and answers.counts.keys() != answers.settled:
            self._refuse_stray_word(answers)
        return options.unordered_steps(answers, labels), False

    def _word_scale(
        self, answers: Answers, vocabulary: Vocabulary, levels: dict[int, str]
    ) -> dict[int, str]:
        labels = list(self.inventory_labels.values())
        if answers.name in self.traits and set(answers.words) <= set(map(canonical, labels)):
            return dict(enumerate(answers.spellings.get(canonical(w), w) for w in labels))
        own = vocabulary.complete(levels)
        # A well-filled five-step item keeps its scale beside seven-step ones.
        if answers.counts.total() >= scales.PLENTY and len(own) >= 5 and not self.traits:
            return own
        return self.word_scales[vocabulary] | levels

    def _refuse_stray_word(self, answers: Answers) -> None:
        """An unscored item may hold any words, but not a few odd ones on a known scale."""
        scale = self.number_scales.get(answers.name)
        strays = closest_vocabulary(answers.words)[1]
        odd = (strays or answers.words)[0]
        if scale and answers.numbers:
            raise answers.error(odd, f"this inventory runs from {scale[0]} to {scale[-1]}")
        if answers.numbers:
            raise answers.error(odd, "the other answers in that column are numbers", ORDER_ADVICE)
        if answers.name in self.traits or len(answers.words) - len(strays) >= 4:
            raise answers.error(odd, "its place on the scale is not known", ORDER_ADVICE)

    def _new(self, answers: Answers, steps: list[Step], ordered: bool) -> Question:
        column = answers.name
        fields: dict[str, object] = {"options": options.as_options(answers, steps)}
        if key := self.keys.get(column):
            fields |= {"text": key.text} if key.text else {}
            fields |= {"origin": "IPIP"} if self.plan.inventory else {}
        role = ROLES[self.plan.uses[column]]
        return new_question(self.source, column, role, ordered=ordered, **fields)

    def _extended(self, answers: Answers, steps: list[Step], ordered: bool) -> Question:
        """Add options of the kind that the question has. Any others are refused on coding."""
        known = self.known[answers.name]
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
        extended = options.as_options(answers, steps, known.options)
        return known.replace(options=extended, ordered=ordered)

    def _note_scales(self, questions: Mapping[str, Question]) -> None:
        scored = [questions[name] for name in self.keys if name in questions.keys() - self.known]
        ends = {(item.substantive_options[0], item.substantive_options[-1]) for item in scored}
        spans = sorted({f"{low.value} to {high.value}" for low, high in ends})
        if spans and not (self.plan.inventory and spans == ["1 to 5"]):
            self.notes.append(f"Scored items run from {list_names(spans)}.")

    def _note_missing_codes(self) -> None:
        unscored = (each for name, each in self.answers.items() if name not in self.traits)
        found = {each.name: code for each in unscored if (code := scales.likely_missing_code(each))}
        for code in dict.fromkeys(found.values()):
            columns = list_names(name for name in found if found[name] == code)
            text = f"{code} was kept as an answer in {columns}."
            self.notes.append(Message(text, missing_advice(code)))
        erased = [name for name, each in self.answers.items() if each.often_called_missing]
        if erased:
            self.notes.append(
                f"In {list_names(erased)}, many cells hold a value that was read as no answer. "
                "Check that it is not a real answer there."
            )
