"""How fast people answered, compared with others who saw the same pages."""

from dataclasses import dataclass

import numpy as np

from surveys.core.careless.score import MIN_PEOPLE, standardise

# Nobody is a thousand times faster than the median; a time of zero must still have a logarithm.
FASTEST_RATIO = 1000


@dataclass(frozen=True)
class Pace:
    speed: np.ndarray  # on a person's middle page: 2 is twice as fast as the median person
    fastest_page: np.ndarray  # the same on their fastest page
    haste: np.ndarray  # over the faster half of their pages, in standard deviations


def typical_seconds(seconds: np.ndarray) -> np.ndarray:
    """The median of each column of (people, pages); NaN where too few have a time."""
    timed = (page[page > 0] for page in seconds.T)
    return np.array([np.median(page) if len(page) >= MIN_PEOPLE else np.nan for page in timed])


def pace(seconds: np.ndarray, reference: np.ndarray) -> Pace:
    """`seconds` is (people, pages), and `reference` marks the people to compare with.

    A page's speed factor is the reference's median time divided by the person's (Leiner 2019).
    `haste` is the robust z-score of the mean log speed factor on the faster half of the pages.

    Pages are compared one by one, so a break on one page does not hide a rush through the rest.
    """
    typical = typical_seconds(seconds[reference])
    # Fastest first, with untimed pages last.
    slowness = np.sort(np.log(np.maximum(seconds / typical, 1 / FASTEST_RATIO)), axis=1)
    timed = np.count_nonzero(~np.isnan(slowness), axis=1)
    people, low, high = np.arange(len(seconds)), np.maximum(timed - 1, 0) // 2, timed // 2
    middle = (slowness[people, low] + slowness[people, high]) / 2
    faster_half = slowness.cumsum(axis=1)[people, low] / (low + 1)
    return Pace(np.exp(-middle), np.exp(-slowness[:, 0]), standardise(-faster_half, reference))
