"""Timing questions. PerSense times every page, and can give one a least and a most time."""

from surveys.core.kinds import Kind
from surveys.core.qualtrics.asking import BLANK, Asking
from surveys.core.qualtrics.draft import Part
from surveys.core.qualtrics.loose import count, flag
from surveys.core.qualtrics.report import Topic

MAX_SECONDS = 3600


def apply_timer(timer: Asking, part: Part, page_start: int, place: int) -> None:
    """The page is the part's questions from `page_start` on, and the timer stood at `place`."""
    entry, draft, settings = timer.entry, timer.state.draft, timer.settings
    least, most = (
        min(count(settings.get(one)), MAX_SECONDS) for one in ("MinSeconds", "MaxSeconds")
    )
    least = min(least, most or least)
    entry.mention(Topic.TIMING, "The page's time is recorded, but not its clicks.")
    if most and any(
        one.required and one.kind is not Kind.DISPLAY for one in part.questions[page_start:]
    ):
        entry.change(Topic.TIMING, "The page moves on by itself only if it has been answered.")
    if flag(settings.get("ShowTimer")) or timer.selector == "D":
        entry.change(Topic.TIMING, "Its own clock is not shown.")
    if not (least or most) or timer.show_if is False:
        return
    groups = {group.key: group.show_if for group in draft.groups}
    conditions = {
        index: one.show_if or groups.get(one.group)
        for index, one in enumerate(part.questions[page_start:], start=page_start)
        if not one.box_for
    }
    own = draft.condition(timer.show_if)
    alike = [index for index, show_if in conditions.items() if show_if == own]
    if not alike and (own or not conditions):
        # An empty text stands in for it, and so has its condition.
        timer.ask(
            timer.key(), BLANK, Kind.DISPLAY, required=True, least_seconds=least, most_seconds=most
        )
        draft.add(part, *timer.questions)
        return
    # A condition may split the page, so the nearest is the one that was timed.
    nearest = sorted(alike, key=lambda index: (index >= place, abs(index - place)))
    for index in nearest[:1] or conditions:
        question = part.questions[index]
        part.questions[index] = question.replace(
            least_seconds=max(least, question.least_seconds),
            most_seconds=most or question.most_seconds,
        )
