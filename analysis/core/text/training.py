"""Scoring a method on held-out authors, and training the model that users get."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from analysis.core.evaluation import assign_folds, splits
from analysis.core.text import densities, fitting
from analysis.core.text.bags import Features, take
from analysis.core.text.calibration import Calibration
from analysis.core.text.corpus import LabelledCorpus
from analysis.core.text.documents import Documents
from analysis.core.text.ensemble import Ensemble
from analysis.core.text.labels import GroundTruth, RawPrediction
from analysis.core.text.methods import PART_NAMES, Family, Method
from analysis.core.text.model import TrainedModel
from analysis.core.text.scoring import Figures, level_scores, score_method
from analysis.core.text.settings import LEAVE_ONE_OUT, LIMITS, TextSettings
from surveys.core.errors import InputError

MAX_FOLDS = LIMITS["folds"][1]
Progress = Callable[[float], None]


def ignore_progress(share: float) -> None:
    """The default progress callback, which does nothing."""


@dataclass(frozen=True)
class CrossValidation:
    figures: Figures
    raws: list[RawPrediction]  # held out, for each label


def folds_of(truth: GroundTruth, settings: TextSettings) -> np.ndarray:
    """Every method gets these same folds."""
    people = len(np.unique(truth.authors))
    folds = people if settings.folds == LEAVE_ONE_OUT else settings.folds
    if folds > MAX_FOLDS:
        raise InputError(f"Leave-one-out takes up to {MAX_FOLDS} authors. Use 10 folds.")
    # Stratify by the label with most missing values, so that no fold holds all who have it.
    scarcest = truth.values[:, np.isnan(truth.values).sum(axis=0).argmax()]
    return assign_folds(scarcest, seed=settings.seed, folds=folds, groups=truth.authors)


def features_for(method: Method, documents: Documents) -> Features:
    return documents.features(["length", *method.usable_groups()])


def evaluate(
    method: Method,
    features: Features,
    truth: GroundTruth,
    settings: TextSettings,
    progress: Progress = ignore_progress,
) -> CrossValidation:
    fold_of_row = folds_of(truth, settings)
    folds = list(splits(fold_of_row))
    answers, estimates = [], []
    for done, (train, test) in enumerate(folds):
        progress(done / len(folds))
        fitted = fitting.fit(method, take(features, train), truth.take(train), settings)
        if isinstance(fitted, Ensemble):
            estimates.append(fitted.estimate(take(features, test)))
            answers.append([RawPrediction(values) for values in estimates[-1][:, :, 0].T])
        else:
            answers.append(fitted.predict(take(features, test)))
    order = np.argsort(np.concatenate([test for _, test in folds]))
    raws = [
        RawPrediction(
            np.concatenate([part.values for part in parts])[order],
            np.concatenate([level_scores(label, part) for part in parts])[order],
            None if parts[0].kept is None else float(np.mean([part.kept for part in parts])),
        )
        for label, *parts in zip(truth.labels, *answers, strict=True)
    ]
    calibrated = np.concatenate(estimates)[order] if estimates else None
    figures = {"method": method.key, "note": method.missing()}
    return CrossValidation(figures | score_method(truth, raws, calibrated, fold_of_row), raws)


def compare(
    methods: Sequence[Method],
    documents: Documents,
    truth: GroundTruth,
    settings: TextSettings,
    progress: Callable[[Method, float], None] = lambda method, share: None,
) -> Iterator[Figures]:
    """Each method's figures on the same folds, or the reason why it cannot run."""
    for done, method in enumerate(methods):

        def overall(share: float, method: Method = method, done: int = done) -> None:
            progress(method, (done + share) / len(methods))

        try:
            overall(0)
            fitting.check_suits(method, truth.labels)
            yield evaluate(
                method, features_for(method, documents), truth, settings, overall
            ).figures
        except InputError as error:
            yield {"method": method.key, "note": str(error)}


def train(
    method: Method,
    documents: Documents,
    corpus: LabelledCorpus,
    settings: TextSettings,
    progress: Progress = ignore_progress,
) -> tuple[TrainedModel, Figures]:
    """The model fitted on every text, and a report of how the method did on held-out ones."""
    truth, features = corpus.truth, features_for(method, documents)
    evaluation = evaluate(method, features, truth, settings, progress)
    fitted = fitting.fit(method, features, truth, settings)
    report = evaluation.figures | {
        "texts": len(corpus.texts),
        "authors": len(np.unique(truth.authors)),
        "folds": len(np.unique(folds_of(truth, settings))),
        "left_out": corpus.left_out,
        "min_words": corpus.screen.min_words,
        "language": corpus.screen.language,
        "scales": [asdict(label) for label in truth.labels],
        "parts": [PART_NAMES[group] for group in features if group in PART_NAMES],
    }
    groups = list(features)
    if isinstance(fitted, fitting.RefittedOnUse) and method.family is Family.GROUPS:
        report["chosen_groups"], groups = fitted.groups, ["length", *fitted.features]
    if isinstance(fitted, Ensemble):
        calibrations = fitted.calibrations
    else:
        calibrations = _calibrate(truth, evaluation.raws, documents.word_counts())
    adjectives, folds = documents.features(densities.GROUPS), folds_of(truth, settings)
    examined = [
        densities.fit_and_calibrate(adjectives, truth, column, settings, folds)
        for column in range(len(truth.labels))
    ]
    report["confidence"] = [fifths for _, fifths in examined]
    of_labels = [one for one, _ in examined]
    model = TrainedModel(
        groups, fitted, calibrations, corpus.screen, settings.dictionary, of_labels
    )
    return model, report


def _calibrate(
    truth: GroundTruth, raws: Sequence[RawPrediction], words: np.ndarray
) -> list[Calibration]:
    calibrations = []
    for column, (label, raw) in enumerate(zip(truth.labels, raws, strict=True)):
        rows = truth.known(column)
        answers, actual = raw.values[rows], truth.values[rows, column]
        calibrations.append(Calibration.fit(label, answers, actual, words[rows], trusted=False))
    return calibrations
