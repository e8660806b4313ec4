"""What each index measures, which way is suspect, and where it comes from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Index:
    key: str
    name: str
    suspect: str
    meaning: str
    source: str
    places: int = 2


INDICES = (
    Index(
        "careless_score",
        "Careless score",
        "higher",
        "Misfit, haste and repetition added up. A typical person has about 0.",
        "PerSense",
        places=1,
    ),
    Index(
        "attention_failed",
        "Attention checks failed",
        "higher",
        "Wrong answers to items that ask for a set answer.",
        "Meade & Craig 2012",
        places=0,
    ),
    Index(
        "repeat_agreement",
        "Repeat agreement",
        "lower",
        "The share of repeated items answered much as before.",
        "Curran 2016",
    ),
    Index(
        "longstring",
        "Longest run",
        "higher",
        "The most items in a row with one answer, in the order shown.",
        "Johnson 2005",
        places=0,
    ),
    Index(
        "mean_run",
        "Mean run",
        "higher",
        "The average length of a run of one answer.",
        "Meade & Craig 2012",
    ),
    Index(
        "irv",
        "Variability (IRV)",
        "lower",
        "The standard deviation of the answers. Random answers make it high instead.",
        "Dunn et al. 2018",
    ),
    Index(
        "mahalanobis",
        "Mahalanobis distance",
        "higher",
        "The squared distance from the average person, allowing for correlations.",
        "Meade & Craig 2012",
        places=1,
    ),
    Index(
        "even_odd",
        "Even-odd consistency",
        "lower",
        "Agreement between the two halves of each scale. Needs three scales.",
        "Johnson 2005",
    ),
    Index(
        "synonyms",
        "Psychometric synonyms",
        "lower",
        "Agreement on the pairs of items that go together most.",
        "Meade & Craig 2012",
    ),
    Index(
        "antonyms",
        "Psychometric antonyms",
        "higher",
        "Agreement on the pairs of items that are most opposed. Careful answers make it negative.",
        "Johnson 2005",
    ),
    Index(
        "person_total",
        "Person-total correlation",
        "lower",
        "How closely the answers follow the items' means.",
        "Curran 2016",
    ),
    Index(
        "total_seconds",
        "Total seconds",
        "lower",
        "The time spent on all pages, or from start to finish.",
        "Huang et al. 2012",
        places=0,
    ),
    Index(
        "seconds_per_answer",
        "Seconds per answer",
        "lower",
        "The total time divided by the number of answers.",
        "Huang et al. 2012",
        places=1,
    ),
    Index(
        "speed",
        "Page speed",
        "higher",
        "How many times as fast as the median person, on a typical page.",
        "Leiner 2019",
    ),
    Index(
        "fastest_page",
        "Fastest page",
        "higher",
        "How many times as fast as the median person, on the most hurried page.",
        "Leiner 2019",
    ),
    Index(
        "duplicates",
        "Duplicates",
        "higher",
        "Other people who finished with exactly the same answers. Needs 20 answers.",
        "Kuriakose & Robbins 2016",
        places=0,
    ),
)

# What the score and the rules are made from.
PARTS = (
    "misfit",
    "haste",
    "repetition",
    "same_as_last",
    "same_as_cycle",
    "failed_checks",
    "earlier_duplicates",
    "items_answered",
    "answered_share",
)
COLUMNS = (*(index.key for index in INDICES), *PARTS)
