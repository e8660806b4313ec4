"""Errors and notes for users. Their next steps are data, which commands and pages each word."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Advice:
    """A sentence that ends by telling the user to set an option."""

    opening: str  # the words before the instruction, like "If the scale is wider,"
    option: str  # the command's name for it, without the dashes
    example: str = ""  # a value for it, as typed in a shell

    def for_command(self) -> str:
        # argparse takes a value like -9.5x for another option, unless = joins the two.
        joiner = "=" if self.example.startswith("-") and not self.example[1:].isdigit() else " "
        argument = joiner + self.example if self.example else ""
        return f"{self.opening} pass `--{self.option}{argument}`."

    def for_page(self, instruction: str) -> str:
        """In `instruction`, {example} is the example, and {value} the same without its columns."""
        example = " ".join(shlex.split(self.example)) if "{" in instruction else ""
        filled = instruction.format(example=example, value=example.rpartition("=")[2])
        return f"{self.opening} {filled}."


class Message:
    """What happened, and the options that would change it. `str` words it for a command.

    >>> message = Message("7 is too high.", Advice("If the scale is wider,", "scale", "1:7"))
    >>> str(message)
    '7 is too high. If the scale is wider, pass `--scale 1:7`.'
    >>> message.for_page({"scale": "enter its ends"})
    '7 is too high. If the scale is wider, enter its ends.'
    """

    def __init__(self, text: str, *advice: Advice) -> None:
        self.text, self.advice = text, advice

    def __str__(self) -> str:
        return " ".join([self.text, *(each.for_command() for each in self.advice)])

    def for_page(self, instructions: Mapping[str, object]) -> str:
        """`instructions` says how each option is set on the page. Other advice is left out."""
        offered = (each for each in self.advice if each.option in instructions)
        steps = (each.for_page(str(instructions[each.option])) for each in offered)
        return " ".join([self.text, *steps])


# A remark on something that succeeded. Most have no advice, and are plain text.
Note = str | Message


class InputError(ValueError):
    """Something a user gave us cannot be used. The message names the cause and the next step."""

    def __init__(self, text: str, *advice: Advice) -> None:
        self.message = Message(text, *advice)
        super().__init__(str(self.message))
