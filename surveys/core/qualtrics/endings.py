"""Where the survey ends, and whether those who end there count as screened out."""

from surveys.core.expressions import write_condition
from surveys.core.kinds import Kind
from surveys.core.labels import shorten
from surveys.core.qualtrics.loose import Table, flag, text
from surveys.core.qualtrics.report import Entry, Topic
from surveys.core.qualtrics.state import State
from surveys.core.qualtrics.truth import Truth, all_of
from surveys.core.sections import Ending

DRAWN = (Kind.ASSIGNMENT, Kind.DERIVED, Kind.RANDOM_NUMBER)


def add_ending(state: State, entry: Entry, when: Truth, options: Table) -> None:
    report_closing(entry, options)
    truth = all_of([state.path, when])
    if truth is False:
        return
    state.fields.record(unfinished_too=True)
    is_ignored = flag(options.get("IgnoreResponse"))
    if is_ignored:
        detail = "Qualtrics kept no record of those who end here. Now they count as screened out."
        entry.change(Topic.ENDING, detail)
    is_screened = is_ignored or options.get("ResponseFlag") in ("Screened", "QuotaMet")
    ends = Ending.SCREENED_OUT if is_screened else Ending.COMPLETE
    part = state.draft.open("ending", ends=ends, show_if=state.draft.condition(truth))
    state.draft.keep(part)
    if not is_screened and truth is not True:
        state.open_endings.append((part, entry))


def report_closing(entry: Entry, options: Table) -> None:
    match options.get("SurveyTermination"):
        case "Redirect":
            address = shorten(text(options.get("EOSRedirectURL")), 300)
            detail = f"Set under Fieldwork, Recruit, where people are sent on to. It was {address}"
            entry.change(Topic.ENDING, detail)
        case "DisplayMessage":
            detail = (
                "Its closing message is in a Qualtrics library, not in the file. Write it anew."
            )
            entry.change(Topic.ENDING, detail)


def settle_endings(state: State) -> None:
    """Qualtrics counts them all as complete, even a refusal to consent. The owner is told."""
    parts = state.draft.parts
    asked = {part: sum(one.on_page for one in part.questions) for part in parts}
    questions = {one.key: one for part in parts for one in part.questions}
    drawn = {key for key, one in questions.items() if one.kind in DRAWN}
    for part, entry in state.open_endings:
        before = sum(asked[one] for one in parts[: parts.index(part)])
        is_early = 2 * before < sum(asked.values())
        if is_early and not part.settings["show_if"].question_keys() <= drawn:
            part.settings["ends"] = Ending.SCREENED_OUT
        counted = "complete" if part.settings["ends"] is Ending.COMPLETE else "screened out"
        who = shorten(write_condition(part.settings["show_if"], questions), 300)
        entry.change(
            Topic.GUESS, f"Those who end here ({who}) count as {counted}. Check that they should."
        )
