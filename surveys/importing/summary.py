"""What an import would do, to show before anything is stored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from surveys.core.errors import Note
from surveys.core.importing.missing import Blanked
from surveys.core.scoring import Scale
from surveys.importing.services import PreparedImport, import_notes

MOST_STEPS_SHOWN = 12


@dataclass(frozen=True)
class People:
    added: int
    # These three are among those added.
    partial: int
    screened_out: int
    excluded: int
    # These are not.
    already_there: int
    dropped: int


@dataclass(frozen=True)
class Summary:
    people: People
    # The scales that have items in the file.
    scales: Sequence[Scale]
    blanked: Sequence[Blanked]
    notes: Sequence[Note]
    # Each key's place in the questionnaire.
    positions: Mapping[str, int]

    def reversed_in(self, scale: Scale) -> list[str]:
        return sorted(scale.reversed, key=self.positions.__getitem__)

    def lines(self) -> Iterator[str]:
        people = self.people
        yield (
            f"To add: {people.added:,} (partial: {people.partial:,}, screened out: "
            f"{people.screened_out:,}, excluded: {people.excluded:,}). Already there: "
            f"{people.already_there:,}. Previews, tests and spam: {people.dropped:,}."
        )
        for scale in self.scales:
            turned = ", ".join(self.reversed_in(scale)) or "none"
            yield (
                f"Scale {scale.key} ({scale.purpose}). Items: {len(scale.items)}. "
                f"Reversed: {turned}. Steps: {' | '.join(shown_steps(scale))}."
            )
        for one in self.blanked:
            yield f"No answer in {one.column}: {one.value} ({one.cells:,})."
        yield from map(str, self.notes)


def summarise(prepared: PreparedImport) -> Summary:
    batch, rows = prepared.batch, prepared.new_responses.rows
    people = People(
        added=len(rows),
        partial=int((batch.statuses[rows] == "partial").sum()),
        screened_out=int((batch.statuses[rows] == "screened_out").sum()),
        excluded=int(batch.excluded[rows].sum()),
        already_there=int(prepared.returning.known.sum()),
        dropped=batch.dropped,
    )
    keys = set(batch.keys)
    scales = [scale for scale in batch.questionnaire.scales if not keys.isdisjoint(scale.items)]
    return Summary(
        people, scales, batch.blanked, import_notes(prepared), batch.questionnaire.positions
    )


def shown_steps(scale: Scale) -> list[str]:
    """Like "1 = Never", or "2" where the label is the number. A slider shows only its ends."""
    pairs = ((f"{step.points:g}", step.label) for step in scale.steps)
    steps = [label if label == points else f"{points} = {label}" for points, label in pairs]
    return steps if len(steps) <= MOST_STEPS_SHOWN else [*steps[:2], "…", steps[-1]]
