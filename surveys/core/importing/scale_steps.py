"""The steps of scored items: as the user, the file or the inventory says, or the answers show."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from surveys.core.errors import Advice, InputError
from surveys.core.importing import options
from surveys.core.importing.advice import column_advice, column_list
from surveys.core.importing.answers import Answers, says_no_answer
from surveys.core.importing.keying import KeyedScale
from surveys.core.importing.number_steps import (
    PLENTY,
    Ends,
    ends_without_strays,
    is_last_step,
    pooled_counts,
    shown_ends,
    stops_short,
    zero_acts_as_a_step,
    zero_is_uncommon,
)
from surveys.core.importing.options import Step
from surveys.core.importing.plan import Plan, Use
from surveys.core.importing.vocabularies import closest_vocabulary
from surveys.core.importing.word_steps import offered_words, runs_downhill
from surveys.core.instruments import load_inventory
from surveys.core.scoring import Scale
from surveys.core.tables import Source
from surveys.core.tables.columns import list_names
from surveys.core.tables.spelling import as_number, canonical

# On a longer scale, only the ends and the values that were chosen become options.
MOST_STEPS_LISTED = 101


class UnclearSteps(InputError):
    """The answers admit more than one reading. `option` and `value` give the likeliest."""

    def __init__(
        self, source: Source, scales: Sequence[str], columns: Sequence[str], option: str, value: str
    ) -> None:
        self.scales, self.columns, self.option, self.value = scales, columns, option, value
        likeliest = value.replace("|", ", ") if option == "order" else value.replace(":", " to ")
        listed = column_list(source.cells.columns, columns)
        super().__init__(
            f"The answers to {list_names(scales)} do not show which steps were offered, and the "
            "scores depend on them. Look them up in the questionnaire.",
            column_advice(f"If they were {likeliest},", option, listed, value),
        )


def labelled_ends(answers: Answers, labels: Mapping[str, str]) -> Ends | None:
    """The ends that a file's value labels declare, without labelled codes such as 9."""
    named = {
        number: label
        for value, label in labels.items()
        if (number := as_number(value)) is not None and value not in answers.missing
    }
    # "Does not apply" is a step where it is the opposite of "Applies fully".
    opposed = any("appl" in label.lower() and not says_no_answer(label) for label in named.values())
    steps = sorted(
        number
        for number, label in named.items()
        if not says_no_answer(label) or (opposed and "appl" in label.lower())
    )
    # A code stands apart from a run of steps. Labels on the two ends alone are no run.
    while len(steps) > 3 and steps[-1] - steps[-2] > 1 and steps[2] - steps[0] == 2:
        del steps[-1]
    while len(steps) > 3 and steps[1] - steps[0] > 1 == steps[-1] - steps[-2]:
        del steps[0]
    if len(steps) < 2 or not any(steps[0] <= n <= steps[-1] for n in answers.numbers.values()):
        return None
    return steps[0], steps[-1]


def whole_steps(ends: Ends) -> Sequence[int]:
    low, high = math.ceil(ends[0]), math.floor(ends[1])
    return range(low, high + 1) if high - low < MOST_STEPS_LISTED else (low, high)


@dataclass
class StepReader:
    """Reads the new items of scales that share their steps."""

    source: Source
    plan: Plan
    scales: Sequence[KeyedScale]
    items: Sequence[Answers]
    # The study's own scale, if the items join one.
    joined: Scale | None = None
    # Where the steps came from, to finish "T is scored from 1 to 5, ...".
    basis: str = "as the answers show"

    def read(self) -> dict[str, list[Step]]:
        """Each column's options with their points. All have the same ends."""
        steps = {item.name: self._listed(item) for item in self.items if not self._is_numeric(item)}
        stated = {_ends_of(listed) for listed in steps.values()}
        if numeric := [item for item in self.items if item.name not in steps]:
            ends = self._ends(numeric, min(stated, default=None))
            steps |= {item.name: self._numbered(item, ends) for item in numeric}
            stated.add(ends)
        if len(stated) > 1:
            raise self._differing({column: _ends_of(listed) for column, listed in steps.items()})
        return steps

    @cached_property
    def _inventory_labels(self) -> dict[str, str]:
        name = next((scale.inventory for scale in self.scales if scale.inventory), None)
        listed = load_inventory(name).items[0].options if name else ()
        return {option.value: option.label for option in listed}

    @cached_property
    def _given_ends(self) -> Ends | None:
        given = self.plan.column_scales
        own = {item.name: given[item.name] for item in self.items if item.name in given}
        if len(set(own.values())) > 1:
            raise self._differing(own)
        return next(iter(own.values()), self.plan.scale)

    @cached_property
    def _given_words(self) -> Sequence[str]:
        given = (self.plan.orders.get(item.name) for item in self.items)
        return next(filter(None, given), ())

    def _labels(self, item: Answers) -> Mapping[str, str]:
        return self.source.value_labels.get(item.name, {})

    def _is_numeric(self, item: Answers) -> bool:
        labels = [*self._labels(item).values(), *self._inventory_labels.values()]
        named = set(item.words) <= set(map(canonical, labels))
        return item.name not in self.plan.orders and bool(item.numbers) and named

    def _listed(self, item: Answers) -> list[Step]:
        if item.name in self.plan.orders:
            self.basis = "as you said"
        order = self.plan.orders.get(item.name) or self._words_for(item)
        steps = options.labelled(item, options.given_steps(item, order), self._labels(item))
        low, high = _ends_of(steps)
        given = self._given_ends
        if given and given[1] - given[0] == high - low and not item.numbers:
            shift = given[0] - low
            return [s if s.points is None else replace(s, points=s.points + shift) for s in steps]
        if given and given != (low, high) and item.name in self.plan.column_scales:
            raise InputError(
                f"{item.name} has the steps {list_names((step.label for step in steps), 11)}, "
                f"which cannot run from {given[0]:g} to {given[1]:g}.",
                self._advice("To list all its steps,", "order", "low|middle|high"),
            )
        return steps

    def _words_for(self, item: Answers) -> Sequence[str]:
        order = self._advice("If it is a step of the scale,", "order", "low|middle|high")
        if item.numbers:
            low, high = ends_without_strays(pooled_counts(self.items))
            cause = self._runs((min(low, 1), high))
            raise item.error(item.words[0], cause, order, columns=self._columns)
        # One scale may mix items on agreement with items on frequency.
        words, certain = self._shared_words if self._shared_words[0] else offered_words([item])
        if not words:
            odd = (closest_vocabulary(item.words)[1] or item.words)[0]
            raise item.error(odd, "its place on the scale is not known", order)
        given = self._given_ends
        if not certain and not (given and given[1] - given[0] + 1 == len(words) == len(item.words)):
            unclear = self._worded if self._shared_words[0] else [item]
            raise self._unclear(unclear, "order", "|".join(words))
        return words

    @cached_property
    def _worded(self) -> list[Answers]:
        return [one for one in self.items if not one.numbers and one.name not in self.plan.orders]

    @cached_property
    def _shared_words(self) -> tuple[list[str], bool]:
        own = [step.label for step in self.joined.steps] if self.joined else []
        return offered_words(
            self._worded, self._given_words or own or list(self._inventory_labels.values())
        )

    def _ends(self, items: Sequence[Answers], of_other_items: Ends | None) -> Ends:
        declared = {
            item.name: ends for item in items if (ends := labelled_ends(item, self._labels(item)))
        }
        if self._given_ends:
            self.basis = "as you said"
            return self._given_ends
        if len(set(declared.values())) > 1:
            raise self._differing(declared)
        if declared:
            self.basis = "as the file's labels say"
            return next(iter(declared.values()))
        if known := of_other_items or (self.joined and self.joined.ends):
            return known
        counts = pooled_counts(items)
        has_reversed = any(any(scale.columns.values()) for scale in self.scales)
        ends, certain = shown_ends(counts, has_reversed=has_reversed)
        if zero_is_uncommon(counts, ends) and not self._zero_is_a_step(items):
            # Refuses the first 0, with the options for both readings.
            for item in items:
                self._check_within(item, (1, ends[1]))
        if self._inventory_labels and ends[0] >= 1 and ends[1] <= 5:
            self.basis = "as the inventory says"
            # Many answers that end at 4 come from a form with fewer steps.
            top = max(counts)
            if top < 5 and counts.total() >= PLENTY and is_last_step(counts[top], counts[top - 1]):
                raise self._unclear(items, "scale", f"1:{top:g}")
            return 1, 5
        for item in items:
            self._check_within(item, ends if certain or not self._inventory_labels else (1, 5))
        if not certain or any(stops_short(item, ends) for item in items):
            raise self._unclear(items, "scale", f"{ends[0]:g}:{ends[1]:g}")
        return ends

    def _zero_is_a_step(self, items: Sequence[Answers]) -> bool:
        for scale in self.scales:
            own = [item for item in items if item.name in scale.columns]
            if zero_acts_as_a_step(own, [scale.columns[item.name] for item in own]):
                return True
        return False

    def _numbered(self, item: Answers, ends: Ends) -> list[Step]:
        self._check_within(item, ends)
        own = self._labels(item)
        # The inventory's words go only on bare numbers, so no label from the file is replaced.
        bare = not own and all(as_number(value) is not None for value in item.numbers)
        labels = self._inventory_labels if bare and ends == (1, 5) else own
        as_written = self.plan.uses[item.name] is not Use.ITEM
        steps = options.number_steps(item, whole_steps(ends), labels, keep_spelling=as_written)
        on_form = any(scale.inventory and item.name in scale.columns for scale in self.scales)
        if on_form and runs_downhill([step.label for step in steps if not step.declines]):
            # An inventory's keys are about agreeing, whatever number the file gives to that.
            self.basis = "by the file's labels, which give the lowest number to the highest step"
            turn = sum(ends)
            return [s if s.points is None else replace(s, points=turn - s.points) for s in steps]
        return steps

    def _check_within(self, item: Answers, ends: Ends) -> None:
        for value, number in item.numbers.items():
            if not ends[0] <= number <= ends[1]:
                seen = [*pooled_counts(self.items), *ends]
                wider = f"{math.floor(min(seen))}:{math.ceil(max(seen))}"
                advice = self._advice("If the scale is wider,", "scale", wider)
                raise item.error(value, self._runs(ends), advice, columns=self._columns)
            if self._inventory_labels and not number.is_integer():
                cause = f"this inventory has whole steps from {ends[0]:g} to {ends[1]:g}"
                raise item.error(value, cause)

    def _runs(self, ends: Ends) -> str:
        subject = "this inventory" if self._inventory_labels else "this scale"
        return f"{subject} runs from {ends[0]:g} to {ends[1]:g}"

    @cached_property
    def _columns(self) -> str:
        return column_list(self.source.cells.columns, {item.name for item in self.items})

    def _advice(self, opening: str, option: str, value: str) -> Advice:
        return column_advice(opening, option, self._columns, value)

    def _unclear(self, items: Sequence[Answers], option: str, value: str) -> UnclearSteps:
        names = [scale.key for scale in self.scales]
        return UnclearSteps(self.source, names, [item.name for item in items], option, value)

    def _differing(self, ends: Mapping[str, Ends]) -> InputError:
        examples = {pair: column for column, pair in reversed(list(ends.items()))}
        spans = [f"{column} from {low:g} to {high:g}" for (low, high), column in examples.items()]
        return InputError(
            f"The items of {list_names(scale.key for scale in self.scales)} must share their "
            f"steps, but they run differently: {list_names(spans)}. Put them in separate scales.",
            self._advice("If they had the same steps,", "scale", "LOW:HIGH"),
        )


def _ends_of(steps: Sequence[Step]) -> Ends:
    points = [step.points for step in steps if step.points is not None]
    return min(points), max(points)
