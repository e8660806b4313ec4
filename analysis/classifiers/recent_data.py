"""Lets jobs that follow one another in a process share one load of a study's answers."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from analysis.prediction.data import TrainingData, load_training_data
from surveys.models import Study

# An idle worker drops the answers after this long, so that withdrawn ones do not stay in memory.
KEEP_SECONDS = 1.0

_in_use: WeakValueDictionary[tuple[object, ...], TrainingData] = WeakValueDictionary()
_loading = threading.Lock()


@contextmanager
def recent_data(study: Study) -> Iterator[TrainingData]:
    """The study's training data, loaded again only if it has changed or lain unused."""
    with _loading:
        study.refresh_from_db(fields=["revision", "seed"])
        if (data := _in_use.get(_state_of(study))) is None:
            data = load_training_data(study)
            _in_use[_state_of(study)] = data
    try:
        yield data
    finally:
        keeper = threading.Timer(KEEP_SECONDS, lambda: data)
        keeper.daemon = True
        keeper.start()


def _state_of(study: Study) -> tuple[object, ...]:
    return study.pk, study.created_at, study.revision, study.seed
