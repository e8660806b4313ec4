"""A questionnaire in words, for the editor's outline and for print."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from urllib.parse import quote

from django.utils.translation import gettext as _

from surveys.core.codes import written
from surveys.core.conditions import Condition
from surveys.core.describing import describe, option_notes
from surveys.core.editing.blocks import Block, blocks_of
from surveys.core.formatting import as_text
from surveys.core.kinds import Kind
from surveys.core.labels import shorten
from surveys.core.paging import is_statement, options_are_shuffled, page_slots
from surveys.core.question import MAX_TEXT_CHARACTERS, PURPOSES, Question, Role
from surveys.core.questionnaire import Questionnaire, scored
from surveys.core.sections import Ending, Group, Randomiser, Section
from surveys.editor.question_form import boxed_codes, right_codes
from surveys.editor.question_types import ROLE_NAMES, TYPES, type_name


@dataclass
class Entry:
    """One block. `facts` say what it is, and `logic` when it is shown or accepted."""

    block: Block
    number: int
    # The number of the page that it starts, if it does.
    page: int | None
    wording: str
    facts: list[str]
    logic: list[str]
    answers: str
    is_sensitive: bool

    def __post_init__(self) -> None:
        self.key, self.on_page = self.block.key, self.block.first.on_page
        self.address = quote(self.key, safe="")


@dataclass
class Part:
    """One section, or all of a questionnaire that has none."""

    section: Section
    name: str
    instructions: str
    logic: list[str]
    entries: list[Entry] = field(default_factory=list)
    # The addresses of its neighbours.
    above: str = ""
    below: str = ""

    @property
    def address(self) -> str:
        return quote(self.section.key, safe="")


class Outline:
    def __init__(self, questionnaire: Questionnaire) -> None:
        self.questionnaire, self._read = questionnaire, scored(questionnaire)
        self._pages = {slots.start: n for n, slots in enumerate(page_slots(questionnaire), start=1)}
        self.page_count = len(self._pages)
        items = questionnaire.with_role(Role.ITEM) if questionnaire.shuffle_items else ()
        self._with_shuffled_items = {item.section or "all" for item in items}
        self._scales = defaultdict(list)
        for scale in questionnaire.scoring.scales:
            for key in scale.items:
                turned = key in scale.reversed
                self._scales[key].append(_("%s (reversed)") % scale.name if turned else scale.name)

    @cached_property
    def parts(self) -> list[Part]:
        parts = {one.key: self._part(one) for one, _positions in self.questionnaire.section_runs}
        for number, block in enumerate(blocks_of(self.questionnaire), start=1):
            entries = parts[block.first.section or "all"].entries
            entries.append(self._entry(block, number, entries[-1].block if entries else None))
        for upper, lower in pairwise(parts.values()):
            upper.below, lower.above = lower.address, upper.address
        return list(parts.values())

    @property
    def count(self) -> int:
        return sum(len(part.entries) for part in self.parts)

    def option_lines(self, block: Block, row: Question) -> list[tuple[str, list[str]]]:
        """Each option's label, with what is special about it."""
        boxed, right = boxed_codes(block, row), right_codes(row)
        return [
            (
                option.label,
                option_notes(option, self.questionnaire)
                + [_("with a text box")] * (option.code in boxed)
                + [_("right answer")] * (option.code in right),
            )
            for option in row.options
            if row.kind is not Kind.TICK and option.code not in row.blank_codes
        ]

    def row_notes(self, block: Block, row: Question) -> list[str]:
        notes = [_("rules out the others")] * row.exclusive
        notes += [_("with a text box")] * bool(row.kind is Kind.TICK and block.boxes_of(row))
        limits = list(_limits(row))
        return [
            *notes,
            *(limits if limits != list(_limits(block.first)) else ()),
            *self._scales[row.key],
        ]

    def _plain(self, text: str, most: int) -> str:
        return shorten(as_text(text, self.questionnaire.markdown), most)

    def _if(self, sentence: str, condition: Condition | None) -> list[str]:
        return [sentence % describe(condition, self.questionnaire)] if condition else []

    def _part(self, section: Section) -> Part:
        logic = self._if(_("Only if %s"), section.show_if)
        for randomiser in self.questionnaire.randomisers:
            logic += [_drawing(randomiser)] if section.key in randomiser.sections else []
        if section.subset:
            logic.append(_("Each person gets %d of its questions, at random") % section.subset)
        elif section.shuffle:
            logic.append(_("Its questions are shuffled"))
        elif section.key in self._with_shuffled_items:
            logic.append(_("Its personality items are shuffled"))
        if section.ends:
            is_out = section.ends is Ending.SCREENED_OUT
            logic.append(
                _("Then the person is screened out") if is_out else _("Then the survey ends")
            )
        name = self._plain(section.title, 80) or section.key
        return Part(section, name, self._plain(section.instructions, 240), logic)

    def _entry(self, block: Block, number: int, previous: Block | None) -> Entry:
        first = block.first
        logic = self._if(_("Only if %s"), block.head.show_if)
        for row in block.rows:
            if block.group:
                logic += self._if(
                    _("The row %s only if %%s") % row.key.replace("%", "%%"), row.show_if
                )
            logic += self._if(_("Nobody goes on until %s"), row.valid_if)
        if seconds := block.times["least_seconds"]:
            logic.append(_("At least %d s on its page") % seconds)
        if seconds := block.times["most_seconds"]:
            logic.append(_("Its page turns after %d s") % seconds)
        # A run of statements lists its steps once.
        repeats_steps = previous and previous.first.options == first.options and not block.group
        options = (
            []
            if repeats_steps and is_statement(first) and not first.expected
            else [
                self._plain(label, 60) + "".join(f" ({note})" for note in notes)
                for label, notes in self.option_lines(block, first)
            ]
        )
        rows = [self._plain(row.text, 60) for row in block.rows[:12]] if block.group else []
        return Entry(
            block=block,
            number=number,
            page=self._pages.get(self.questionnaire.positions[first.key]),
            wording=self._plain(block.head.text or first.text, 240),
            facts=list(self._facts(block)),
            logic=logic,
            answers=" · ".join(shorten(" / ".join(part), 200) for part in (rows, options) if part),
            is_sensitive=any(row.sensitive for row in block.rows),
        )

    def _facts(self, block: Block) -> Iterator[str]:
        first, role = block.first, self._read.question(block.first.key).role
        scales = dict.fromkeys(name for row in block.rows for name in self._scales[row.key])
        if (name := type_name(block)) != "choice":
            yield str(TYPES[name].name)
        if scales:
            yield _("Item of %s") % ", ".join(scales)
        elif first.repeats:
            yield _("Repeats %s") % first.repeats
        elif first.on_page and role in (*PURPOSES, Role.ATTENTION, Role.RECORD):
            yield str(ROLE_NAMES[role])
        yield from _limits(first)
        if block.group:
            yield from _group_limits(block.group)
        if first.kind is Kind.CHOICE and options_are_shuffled(self.questionnaire, first):
            yield _("options shuffled")
        if first.on_page and first.kind is not Kind.DISPLAY and not first.required:
            yield _("optional")


def _drawing(randomiser: Randomiser) -> str:
    if randomiser.subset:
        said = _("Randomiser %(key)s gives each person %(subset)d of %(arms)d")
        return said % {
            "key": randomiser.key,
            "subset": randomiser.subset,
            "arms": len(randomiser.arms),
        }
    return _("Randomiser %s shuffles its place") % randomiser.key


def _limits(question: Question) -> Iterator[str]:
    low, high = question.minimum, question.maximum
    words = [_("from %s") % written(low)] if low is not None else []
    words += [_("up to %s") % written(high)] if high is not None else []
    if limits := " ".join([*words, question.unit]).strip():
        yield limits
    if question.min_length:
        yield _("at least %d characters") % question.min_length
    if question.max_length < MAX_TEXT_CHARACTERS:
        yield _("at most %d characters") % question.max_length


def _group_limits(group: Group) -> Iterator[str]:
    if group.least:
        yield _("tick at least %d") % group.least
    if group.most:
        yield _("tick at most %d") % group.most
    if group.total is not None:
        yield _("adds up to %s") % written(group.total)
    if group.shuffle:
        yield _("shuffled")
