"""Simulated writing with a planted signal, for demonstrations and tests."""

from collections.abc import Mapping

import numpy as np

from analysis.core.text.calibration import sigmoid

# What a simulated writer low, then high, in each trait tends to say.
PHRASES = {
    "O": (
        "kept to my usual routine|watched the same show|felt practical|wanted a simple answer",
        "read some strange poetry|wondered about the universe|felt curious|painted a picture",
    ),
    "C": (
        "lost my keys again|left a mess|felt careless|missed the deadline",
        "planned the whole week|finished my list early|felt organized|cleaned the kitchen",
    ),
    "E": (
        "stayed home alone|avoided the crowd|felt shy|wanted a quiet evening",
        "went to a loud party|talked with everyone|felt outgoing|invited lots of friends",
    ),
    "A": (
        "argued with a neighbour|blamed the waiter|felt stingy|made a rude remark",
        "helped a neighbour|thanked the driver|felt generous|shared my lunch",
    ),
    "N": (
        "slept very well|took it easy|felt calm|was relaxed about the news",
        "worried about everything|could not sleep|felt anxious|cried over a small thing",
    ),
}
EVERYDAY = (
    "took the bus to town|bought some bread|made a cup of tea|walked past the old station|"
    "looked at the weather|opened the window|waited for a green light|had a late dinner|"
    "answered a short message|saw a brown dog|carried a heavy bag|sat in the park"
)
OPENINGS = "Today|Yesterday|On Monday|This morning|Last night|After work|Later|At the weekend"
SIGNAL_SHARE = 0.6


def simulate_writing(
    scores: Mapping[str, np.ndarray], *, seed: int, signal: float = 1.0, sentences: int = 30
) -> list[str]:
    """One diary entry per person, from their scores on any of O, C, E, A and N.

    With `signal` 0 the writing is independent of the scores.
    """
    random = np.random.default_rng(seed)
    traits = list(scores)
    table = np.column_stack([scores[trait] for trait in traits])
    standard = np.nan_to_num((table - np.nanmean(table, 0)) / np.maximum(np.nanstd(table, 0), 1e-9))

    def pick(choices: str) -> str:
        options = choices.split("|")
        return options[random.integers(len(options))]

    def sentence(chance_of_high: np.ndarray) -> str:
        at = random.integers(len(traits))
        telling = PHRASES[traits[at]][int(random.random() < chance_of_high[at])]
        return (
            f"{pick(OPENINGS)} I {pick(telling if random.random() < SIGNAL_SHARE else EVERYDAY)}."
        )

    return [
        " ".join(sentence(chances) for _ in range(sentences))
        for chances in sigmoid(1.5 * signal * standard)
    ]
