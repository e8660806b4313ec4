"""What an owner sees as one question: a question with its boxes, or a group with its rows."""

from collections.abc import Collection, Iterable
from functools import cached_property

from surveys.core.editing import fingerprint
from surveys.core.errors import InputError
from surveys.core.frozen import Frozen, unchecked
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Group


class Block(Frozen):
    questions: tuple[Question, ...]
    group: Group | None = None

    @property
    def first(self) -> Question:
        return self.questions[0]

    @property
    def head(self) -> Group | Question:
        """The part that has the block's key, wording and condition."""
        return self.group or self.first

    @property
    def key(self) -> str:
        return self.head.key

    @cached_property
    def keys(self) -> set[str]:
        return {self.key, *(question.key for question in self.questions)}

    @cached_property
    def rows(self) -> list[Question]:
        return [self.first, *(one for one in self.questions[1:] if not one.box_for)]

    @property
    def times(self) -> dict[str, int]:
        """The strictest of its rows' limits on the time on its page. 0 is no limit."""
        return {
            "least_seconds": max(row.least_seconds for row in self.rows),
            "most_seconds": min(filter(None, (row.most_seconds for row in self.rows)), default=0),
        }

    def boxes_of(self, row: Question) -> list[Question]:
        return [one for one in self.questions if one.box_for and one.box_for.key == row.key]

    def within(self, section: str) -> "Block":
        questions = tuple(
            one if one.section == section else unchecked(one, section=section)
            for one in self.questions
        )
        return unchecked(self, questions=questions)

    @property
    def fingerprint(self) -> str:
        """Moving it is no conflict with editing it."""
        return fingerprint(self.within(""))


def blocks_of(questionnaire: Questionnaire) -> list[Block]:
    runs: list[list[Question]] = []
    for question in questionnaire.questions:
        if question.box_for or (question.group and runs and runs[-1][0].group == question.group):
            runs[-1].append(question)
        else:
            runs.append([question])
    return [
        Block.model_construct(questions=tuple(run), group=questionnaire.group_of(run[0]))
        for run in runs
    ]


def block_named(questionnaire: Questionnaire, key: str) -> Block | None:
    """The key of a row or of a box gives that part alone."""
    group = questionnaire.groups_by_key.get(key)
    questions = tuple(
        one
        for one in questionnaire.questions
        if key in (one.key, one.group, one.box_for and one.box_for.key)
    )
    return Block(questions=questions, group=group) if key and questions else None


def find_block(questionnaire: Questionnaire, key: str) -> Block:
    if block := block_named(questionnaire, key):
        return block
    raise InputError(f"The question {key!r} is no longer in the questionnaire.")


def chosen_blocks(questionnaire: Questionnaire, keys: Collection[str]) -> list[Block]:
    """The blocks that hold any of these keys, in the questionnaire's order."""
    wanted = set(keys)
    return [block for block in blocks_of(questionnaire) if block.keys & wanted]


def as_fields(blocks: Iterable[Block]) -> dict[str, list[Question] | list[Group]]:
    """The questionnaire's fields that hold exactly these blocks."""
    blocks = list(blocks)
    return {
        "questions": [question for block in blocks for question in block.questions],
        "groups": [block.group for block in blocks if block.group],
    }
