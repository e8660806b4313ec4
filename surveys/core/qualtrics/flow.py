"""The survey flow: blocks, branches, randomizers, groups, embedded data and endings."""

from functools import partial

from surveys.core.codes import MAX_CODE
from surveys.core.conditions import Condition, Operator
from surveys.core.kinds import Kind
from surveys.core.qualtrics.arms import shuffle_arms
from surveys.core.qualtrics.embedded import call_service, count_settings, set_fields, settings_of
from surveys.core.qualtrics.endings import add_ending
from surveys.core.qualtrics.escaping import unpiped
from surveys.core.qualtrics.logic import read_logic
from surveys.core.qualtrics.loops import convert_looped
from surveys.core.qualtrics.loose import Table, count, flag, number, tables, text, within
from surveys.core.qualtrics.report import Entry, Topic, Unsupported
from surveys.core.qualtrics.state import State
from surveys.core.qualtrics.truth import Truth, all_of
from surveys.core.qualtrics.wording import summary
from surveys.core.question import Option, Role

BLOCKS = ("Block", "Standard", "Default")
RANDOMIZERS = ("BlockRandomizer", "Randomizer")
NAMES = {
    "EmbeddedData": "Embedded data",
    "BlockRandomizer": "Randomizer",
    "EndSurvey": "End of survey",
    "WebService": "Web service",
    "ReferenceSurvey": "Block from a library",
    "TableOfContents": "Table of contents",
}
MAX_DEPTH = 50


class FlowReader:
    def __init__(self, state: State) -> None:
        self.state = state
        self.blocks_met: set[str] = set()
        # Within a shuffled arm that sets fields: whether this person has come to it.
        self.in_arm: Truth = True

    def read(self) -> None:
        state = self.state
        for element in state.document.flow:
            entry = self._element(element)
            with entry.guarded():
                state.draft.open_values()
                state.fields.record()

    def _each(self, elements: list[Table]) -> None:
        for element in elements:
            self._element(element)

    def _element(self, element: Table) -> Entry:
        state = self.state
        source = text(element.get("FlowID"))[:50]
        if not source or source in state.report.entries:
            source = f"Flow element {len(state.report.entries) + 1}"
        kind = text(element.get("Type"))[:50]
        name = "Block" if kind in BLOCKS else NAMES.get(kind, kind)
        described = self._described(element)
        entry = state.report.entry(source, f"{name} “{described}”" if described else name)
        with entry.guarded():
            state.spend()
            if len(state.scope) > MAX_DEPTH:
                raise Unsupported(f"It lies more than {MAX_DEPTH} levels deep.")
            if state.draft.parts[-1] is not state.draft.values:
                state.draft.open_values()
            self._convert(entry, kind, element)
        return entry

    def _convert(self, entry: Entry, kind: str, element: Table) -> None:
        state, inner = self.state, tables(element.get("Flow"))
        if kind in BLOCKS:
            self._block(entry, text(element.get("ID")))
        elif kind in RANDOMIZERS:
            self._randomizer(entry, element, inner)
        elif kind == "Branch":
            met = read_logic(state, entry, element.get("BranchLogic"))
            if met is False:
                entry.change(Topic.LOGIC, "Its condition is never met, so nobody takes it.")
            with state.only_if(met):
                self._each(inner)
        elif kind == "EmbeddedData":
            set_fields(state, entry, element, all_of([state.path, self.in_arm]))
        elif kind == "WebService":
            call_service(state, entry, element, all_of([state.path, self.in_arm]))
        elif kind == "EndSurvey":
            is_own = element.get("EndingType") == "Advanced" or "EndingType" not in element
            add_ending(state, entry, True, within(element, "Options") if is_own else {})
        else:
            if kind != "Group":
                rest = " What it holds is shown to everyone, in order." if inner else ""
                entry.leave_out(Topic.FLOW, f"PerSense has nothing like it.{rest}")
            self._each(inner)

    def _block(self, entry: Entry, name: str) -> None:
        if name not in self.state.document.blocks:
            raise Unsupported("The block is not in the file.")
        before = len(self.state.draft.parts)
        convert_looped(self.state, entry, self.state.document.blocks[name])
        asked = (one for part in self.state.draft.parts[before:] for one in part.questions)
        if name in self.blocks_met and any(one.kind is not Kind.DISPLAY for one in asked):
            detail = "The flow uses this block again. This copy has columns of its own in exports."
            entry.change(Topic.DATA, detail)
        self.blocks_met.add(name)

    def _randomizer(self, entry: Entry, element: Table, arms: list[Table]) -> None:
        stated = element.get("SubSet")
        shown = len(arms) if number(stated) is None else min(count(stated), len(arms))
        is_even = flag(element.get("EvenPresentation"))
        if not shown or len(arms) == 1:
            if arms and not shown:
                entry.change(Topic.LOGIC, "It presents none of its elements.")
            with self.state.only_if(bool(shown)):
                self._each(arms)
        elif (shown == 1 or _overwrite_each_other(arms)) and len(arms) <= MAX_CODE:
            if not is_even:
                entry.mention(Topic.ORDER, "People are now assigned in balance.")
            self._assign(entry, arms)
        else:
            if is_even and shown < len(arms):
                entry.change(Topic.ORDER, "Its elements are drawn by chance, no longer in balance.")
            if shown < len(arms) and any(arm.get("Type") == "Branch" for arm in arms):
                detail = "A branch may be drawn although it is not met, so some people get fewer."
                entry.change(Topic.LOGIC, detail)
            if count_settings(arms):
                detail = "Fields that its elements set are taken in the listed order, not as shown."
                entry.change(Topic.ORDER, detail)
            converters = [partial(self._shuffled_arm, arm) for arm in arms]
            shuffle_arms(self.state, converters, shown if shown < len(arms) else None)

    def _assign(self, entry: Entry, arms: list[Table]) -> None:
        state = self.state
        labels = [unpiped(self._described(arm)) for arm in arms]
        if not all(labels) or len(set(labels)) < len(labels):
            labels = [f"Arm {place} {label}".strip() for place, label in enumerate(labels, start=1)]
        if any(arm.get("Type") == "Branch" for arm in arms):
            detail = "People are assigned among the branches that they meet. Check this."
            entry.change(Topic.LOGIC, detail)
        options = [
            Option(code=code, label=label, when=state.draft.condition(self._is_open(arm)))
            for code, (label, arm) in enumerate(zip(labels, arms, strict=True), start=1)
        ]
        entry.key = key = state.draft.add_value(
            state.draft.names.claim("assigned"),
            "Random assignment",
            Kind.ASSIGNMENT,
            options=options,
            show_if=state.draft.condition(state.path),
            role=Role.DEMOGRAPHIC if state.path is True else Role.RECORD,
        )
        entry.mention(Topic.DATA, f"Its key is {key}.")
        outer = state.path
        for code, arm in enumerate(arms, start=1):
            with state.only_if(True):
                # Only those on the path are assigned, so this says it all.
                state.path = outer and Condition(key=key, codes=(code,))
                self._element(arm)

    def _is_open(self, arm: Table) -> Truth:
        """Whatever its condition loses is reported with the branch itself."""
        is_branch = arm.get("Type") == "Branch"
        return not is_branch or read_logic(self.state, Entry(""), arm.get("BranchLogic"))

    def _shuffled_arm(self, arm: Table) -> None:
        outer, draft = self.in_arm, self.state.draft
        if count_settings([arm]):
            text = f"Came to {self._described(arm) or 'this element'}"
            options = [Option(code=1, label="Yes")]
            key = draft.add_value(draft.names.claim("came_to"), text, Kind.DERIVED, options=options)
            self.in_arm = Condition(key=key, operator=Operator.SHOWN)
        self._element(arm)
        self.in_arm = outer

    def _described(self, element: Table) -> str:
        if element.get("Type") in BLOCKS:
            block = self.state.document.blocks.get(text(element.get("ID")), {})
            return summary(block.get("Description"))
        if element.get("Type") == "EmbeddedData":
            settings = (" = ".join(filter(None, one)) for one in settings_of(element))
            return summary(", ".join(settings))
        return summary(element.get("Description")) if element.get("Type") == "Group" else ""


def _overwrite_each_other(arms: list[Table]) -> bool:
    """Then only the last to be drawn counts, which is one arm at random."""
    names = [{name for name, value in settings_of(arm) if value} for arm in arms]
    has_pipes = any("${" in value for arm in arms for _, value in settings_of(arm))
    return all(one and one == names[0] for one in names) and not has_pipes
