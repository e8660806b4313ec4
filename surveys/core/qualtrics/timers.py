"""Timing questions. PerSense times every page, and can hold one for a least time."""

from surveys.core.kinds import Kind
from surveys.core.qualtrics.asking import BLANK, Asking
from surveys.core.qualtrics.draft import Part
from surveys.core.qualtrics.loose import count, flag
from surveys.core.qualtrics.report import Topic

MAX_SECONDS = 3600


def apply_timer(timer: Asking, part: Part, page_start: int, place: int) -> None:
    """The page is the part's questions from `page_start` on, and the timer stood at `place`."""
    entry, draft, settings = timer.entry, timer.state.draft, timer.settings
    least = min(count(settings.get("MinSeconds")), MAX_SECONDS)
    entry.mention(Topic.TIMING, "The page's time is recorded, but not its clicks.")
    if most := count(settings.get("MaxSeconds")):
        entry.lose(Topic.TIMING, f"The page no longer moves on by itself after {most} seconds.")
    if flag(settings.get("ShowTimer")) or timer.selector == "D":
        entry.change(Topic.TIMING, "Its clock is not shown.")
    if not least or timer.show_if is False:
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
        timer.ask(timer.key(), BLANK, Kind.DISPLAY, required=True, least_seconds=least)
        draft.add(part, *timer.questions)
        return
    # A condition may split the page, so the nearest is the one that was timed.
    nearest = sorted(alike, key=lambda index: (index >= place, abs(index - place)))
    for index in nearest[:1] or conditions:
        question = part.questions[index]
        part.questions[index] = question.replace(least_seconds=max(least, question.least_seconds))
