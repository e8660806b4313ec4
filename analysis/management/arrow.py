"""Starting Arrow without pandas, which takes longer to load than a small export takes to write."""

import sys
from importlib.abc import MetaPathFinder

import pyarrow


class _NoPandas(MetaPathFinder):
    def find_spec(self, name: str, *context: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def start_arrow_without_pandas() -> None:
    """Arrow's first array loads pandas, if it can, only to recognise a Series among its inputs.

    It looks again when it is given a DataFrame. This is for a command, which has one thread.
    """
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        pyarrow.array([])
    finally:
        sys.meta_path.remove(finder)
