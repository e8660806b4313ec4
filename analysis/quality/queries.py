"""Who is analysed and why not, per person and in sum."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db.models import Count
from django.utils.translation import gettext as _

from analysis.jobs import summaries
from analysis.quality.screening import Screened, load_screened, rules_in_words, rules_of
from analysis.scales.queries import describe_scales
from surveys.core.careless.bot_signs import signs_in_words
from surveys.core.careless.catalogue import COLUMNS, INDICES
from surveys.core.careless.reasons import (
    REASONS,
    in_words,
)
from surveys.core.careless.rules import Rules
from surveys.models import Response, Study
from surveys.studies import responses

if TYPE_CHECKING:
    import pandas as pd

SCORE_BINS = np.arange(-4, 11)
UNFINISHED = (Response.Status.PARTIAL, Response.Status.SCREENED_OUT, Response.Status.WITHDRAWN)


@dataclass(frozen=True)
class Flow:
    """From started to analysed. Everyone who leaves is counted under one reason."""

    started: int
    unfinished: list[tuple[str, int]]
    finished: int
    excluded: list[tuple[str, int]]
    analysed: int
    # Among the analysed: people who break a rule, but whom a reviewer included.
    kept_by_reviewer: int


@dataclass(frozen=True)
class RulesPreview:
    # Each rule in words, and how many people break it. One person may break several.
    breaking: list[tuple[str, int]]
    newly_excluded: int
    newly_included: int
    analysed_before: int
    analysed_after: int


def quality_frame(study: Study, *, with_notes: bool = True) -> "pd.DataFrame":
    """One row per response that has answers, in id order. NaN is not computable.

    `reasons` says why a person is not analysed, and `flags` why they deserve a look.
    `with_notes` adds what reviewers wrote to the reasons.
    """
    import pandas as pd

    screened = load_screened(study, responses.with_answers(study))
    finished = screened.fieldwork.finished
    flags = {name: raised & finished for name, raised in screened.flags.items()}
    return pd.DataFrame(
        {
            "response_id": screened.ids,
            "status": pd.array(screened.status, dtype="str"),
            "included": screened.included,
            "reasons": pd.array(_why_not_analysed(study, screened, with_notes), dtype="str"),
            "review": pd.array(screened.review, dtype="str"),
            "flags": pd.array(_sentences(screened, flags), dtype="str"),
            **{name: screened.indices[name] for name in COLUMNS},
        }
    )


def participant_flow(study: Study, summary: dict[str, Any] | None = None, floor: int = 0) -> Flow:
    """Pass `summarise_quality`'s stored result to save reading every response."""
    counts = summary or count_exclusions(
        load_screened(study, responses.finished(study)), rules_of(study)
    )
    # People start and stop without changing what is analysed, so no summary holds these.
    stopped = responses.counted(study).filter(status__in=UNFINISHED)
    by_status = dict(stopped.values_list("status").annotate(Count("id")))
    unfinished_labels = (_("Not finished"), _("Screened out"), _("Withdrew"))
    labels = REASONS | {"reviewer": _("Excluded by a reviewer"), "other": _("Other")}
    excluded: Counter[str] = Counter()
    for reason, people in counts["excluded"]:
        # The count of a rule on answers is a figure about answers.
        is_hidden = reason not in labels and people < floor
        excluded[labels["other"] if is_hidden else labels.get(reason, reason)] += people
    return Flow(
        started=counts["finished"] + sum(by_status.values()),
        unfinished=[
            (label, by_status[status])
            for status, label in zip(UNFINISHED, unfinished_labels, strict=True)
            if status in by_status
        ],
        finished=counts["finished"],
        excluded=list(excluded.items()),
        analysed=counts["analysed"],
        kept_by_reviewer=counts["kept_by_reviewer"],
    )


def count_exclusions(screened: Screened, rules: Rules) -> dict[str, Any]:
    """`screened` holds those who finished. Each excluded person counts under their first reason."""
    broken = screened.broken(rules)
    by_reviewer = screened.review == Response.Review.EXCLUDE
    uncounted, excluded = ~screened.included, []
    for reason, applies in (broken | {"reviewer": by_reviewer, "other": np.True_}).items():
        if people := int((uncounted & applies).sum()):
            excluded.append([reason, people])
        uncounted = uncounted & ~applies
    kept = screened.any_of(broken) & (screened.review == Response.Review.INCLUDE)
    return {
        "finished": len(screened.ids),
        "analysed": int(screened.included.sum()),
        "excluded": excluded,
        "kept_by_reviewer": int(kept.sum()),
    }


def preview_rules(study: Study, rules: Rules) -> RulesPreview:
    """What these rules would do. Nothing changes."""
    screened = load_screened(study, responses.finished(study))
    before, after = screened.included, screened.included_under(rules)
    broken = screened.broken(rules)
    return RulesPreview(
        [(words, int(broken[name].sum())) for name, words in rules_in_words(study, rules).items()],
        newly_excluded=int((before & ~after).sum()),
        newly_included=int((after & ~before).sum()),
        analysed_before=int(before.sum()),
        analysed_after=int(after.sum()),
    )


def summarise_quality(study: Study) -> dict[str, Any]:
    """All that the Quality pages show about the sample as a whole."""
    screened = load_screened(study, responses.finished(study))
    summaries.report(0.1)
    dataset, indices = screened.fieldwork.dataset, screened.indices
    summaries.report(0.5)
    of_analysed = describe_scales(dataset.take(screened.included))
    summaries.report(0.75)
    flags = screened.flags
    scores = indices["careless_score"][~np.isnan(indices["careless_score"])]
    return count_exclusions(screened, rules_of(study)) | {
        "flagged": int(screened.any_of(flags).sum()),
        "flags": [[reason, int(raised.sum())] for reason, raised in flags.items()],
        "indices": {index.key: _spread(indices[index.key]) for index in INDICES},
        "scores": np.histogram(scores.clip(SCORE_BINS[0], SCORE_BINS[-1]), SCORE_BINS)[0].tolist(),
        "scales_of_analysed": of_analysed,
        "scales_of_everyone": describe_scales(dataset),
    }


def _spread(values: np.ndarray) -> dict[str, Any]:
    known = values[~np.isnan(values)]
    low, median, high = np.percentile(known, [5, 50, 95]).tolist() if len(known) else [None] * 3
    return {"people": len(known), "low": low, "median": median, "high": high}


def _why_not_analysed(study: Study, screened: Screened, with_notes: bool) -> np.ndarray:
    left_out = screened.fieldwork.finished & ~screened.included
    broken = screened.broken(rules_of(study))
    reasons = _sentences(screened, {name: breaks & left_out for name, breaks in broken.items()})
    reasons[screened.status == Response.Status.PARTIAL] = _("Not finished.")
    reasons[screened.status == Response.Status.SCREENED_OUT] = _("Screened out.")
    if len(rows := np.flatnonzero(left_out & (screened.review == Response.Review.EXCLUDE))):
        reviewed = responses.finished(study).filter(review=Response.Review.EXCLUDE)
        notes = dict(reviewed.values_list("id", "review_note")) if with_notes else {}
        for row in rows:
            parts = (reasons[row], _("Excluded by a reviewer."), notes.get(screened.ids[row]))
            reasons[row] = " ".join(filter(None, parts))
    return reasons


def _sentences(screened: Screened, reasons: dict[str, np.ndarray]) -> np.ndarray:
    sentences = np.full(len(screened.ids), "", dtype=object)
    rows = np.flatnonzero(screened.any_of(reasons))
    values = np.array([screened.indices[name][rows] for name in COLUMNS]).T.tolist()
    applying = np.array([applies[rows] for applies in reasons.values()]).T.tolist()
    for row, numbers, applies in zip(rows.tolist(), values, applying, strict=True):
        person = dict(zip(COLUMNS, numbers, strict=True))
        names = list(compress(reasons, applies))
        signs = signs_in_words(int(screened.bot_signs[row])) if "bot_signs" in names else []
        of_indices = (
            in_words(name, person) if name in REASONS else f"{name}."
            for name in names
            if name != "bot_signs"
        )
        sentences[row] = " ".join([*of_indices, *signs])
    return sentences
