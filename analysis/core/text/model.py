"""A trained model: estimates for new texts, and the words that moved them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core.text.calibration import Calibration
from analysis.core.text.densities import Densities
from analysis.core.text.documents import Documents, WordsRemoved
from analysis.core.text.fitting import Fitted
from analysis.core.text.labels import Label
from analysis.core.text.screening import Screen
from analysis.core.text.storage import storable

TEXTS_AT_ONCE = 200
MOST_WORDS_TRIED = 500
MOST_WORDS_SHOWN = 12


@storable("TrainedModel")
@dataclass(frozen=True)
class TrainedModel:
    groups: Sequence[str]
    fitted: Fitted
    calibrations: Sequence[Calibration]
    screen: Screen
    dictionary: str
    densities: Sequence[Densities]  # kept with every method, for their plots

    @property
    def labels(self) -> list[Label]:
        return [calibration.label for calibration in self.calibrations]

    def documents(self, texts: Sequence[str]) -> Documents:
        return Documents(texts, dictionary=self.dictionary)

    def assess(
        self, texts: Sequence[str], progress: Callable[[float], None] = lambda share: None
    ) -> tuple[np.ndarray, list[str]]:
        """Estimate, low and high, (texts, labels, 3), and why each text with NaN was refused."""
        reasons = self.screen.reasons(texts)
        accepted = [row for row, reason in enumerate(reasons) if not reason]
        estimates = np.full((len(texts), len(self.labels), 3), np.nan)
        for start in range(0, len(accepted), TEXTS_AT_ONCE):
            progress(start / len(accepted))
            rows = accepted[start : start + TEXTS_AT_ONCE]
            estimates[rows] = self.estimate(self.documents([texts[row] for row in rows]))
        return estimates, reasons

    def estimate(self, documents: Documents, words: np.ndarray | None = None) -> np.ndarray:
        words = documents.word_counts() if words is None else words
        raws = self.fitted.predict(documents.features(self.groups))
        pairs = zip(self.calibrations, raws, strict=True)
        return np.stack(
            [calibration.apply(raw.values, words) for calibration, raw in pairs], axis=1
        )

    def word_effects(self, one: Documents) -> list[dict[str, float]]:
        """For each label, the words whose removal most changes the estimate, and by how much."""
        bag = one["words"]
        frequent = np.argsort(-bag.values.toarray()[0], kind="stable")[:MOST_WORDS_TRIED]
        words = [bag.names[at] for at in frequent]
        length = np.repeat(one.word_counts(), len(words))
        effects = (self.estimate(one) - self.estimate(WordsRemoved(one, words), length))[:, :, 0]
        return [
            {
                words[at]: float(effect[at])
                for at in np.argsort(-np.abs(effect))[:MOST_WORDS_SHOWN]
                if abs(effect[at]) > 1e-5 * (label.high - label.low)
            }
            for label, effect in zip(self.labels, effects.T, strict=True)
        ]
