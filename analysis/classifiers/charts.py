"""Words and shading for the questions x classifiers heat map."""

from django.utils.translation import gettext as _

from analysis.classifiers.queries import GRID_MODELS, Cell, GridRow, comparable_rows
from analysis.core.grid import settings

# Gains, as shares, at which a cell turns one shade darker.
SHADE_STEPS = (0.01, 0.03, 0.06, 0.10, 0.15)


def shaded(cells: dict[str, Cell]) -> list[tuple[Cell | None, str]]:
    """A row of the heat map: each model's cell, if it has one, and its classes."""
    return [(cell, _shade(cell.gain) if cell else "") for cell in map(cells.get, GRID_MODELS)]


def _shade(gain: float) -> str:
    """A cell's CSS class. Colour follows the gain, since an easy question has a high accuracy."""
    steps = sum(abs(gain) >= step for step in SHADE_STEPS)
    return f"{'above' if gain > 0 else 'below'} shade-{steps}"


def mean_label(rows: list[GridRow]) -> str:
    shared, scored = len(comparable_rows(rows)), sum(bool(row.cells) for row in rows)
    if shared == scored:
        return _("Mean of all questions")
    return _("Mean of the questions that every model has scored (%(shared)d of %(all)d)") % {
        "shared": shared,
        "all": scored,
    }


def approximation_notes(used: set[str]) -> list[str]:
    sizes = {
        "exact": f"{settings.EXACT_UP_TO:,}",
        "trees": f"{settings.LARGE_FOREST_TREES:,}",
        "part": f"{settings.SVM_PART_ROWS:,}",
        "most": f"{settings.MOST_PEOPLE:,}",
    }
    notes = {
        "fewer_trees": _("Above %(exact)s answers, the forest has %(trees)s trees."),
        "svm_committee": _(
            "Above %(exact)s answers, each SVM is a committee: one machine for every %(part)s "
            "training rows, and they vote."
        ),
        "sample": _(
            "Above %(most)s answers, the eight classifiers use a seeded sample of %(most)s people "
            "and that sample's baseline. The live model uses everyone."
        ),
    }
    return [note % sizes for name, note in notes.items() if name in used]
