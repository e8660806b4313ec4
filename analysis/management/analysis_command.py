"""What the commands that run an analysis share."""

from abc import ABC, abstractmethod
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analysis.management.output import write_output
from analysis.models.statistics import SavedAnalysis
from surveys.core.errors import InputError
from surveys.management.base import PersenseCommand
from surveys.models import Study
from surveys.studies.queries import study_named

if TYPE_CHECKING:
    from analysis.core.inference.results import Result

COLS = "COLS is a comma-separated list of keys and FIRST:LAST ranges."


class Keys:
    """Reads the names of a study's variables, as those of a file's columns are read."""

    def __init__(self, keys: Iterable[str]) -> None:
        import pandas as pd

        self.header = pd.DataFrame(columns=list(keys))

    def some(self, selection: str | None) -> list[str]:
        from surveys.core.tables.columns import select_columns

        try:
            return [] if selection is None else select_columns(self.header, selection)
        except InputError as error:
            raise InputError(str(error).replace("The file has", "The study has")) from None

    def one(self, name: str) -> str:
        if len(keys := self.some(name)) != 1:
            raise InputError(f"{name!r} names {len(keys)} variables, where one is needed.")
        return keys[0]

    def pair(self, text: str) -> tuple[str, str]:
        """A key may hold a colon itself."""
        problem = InputError(f"Write the interaction {text!r} as two keys, like A:B.")
        for at in (at for at, character in enumerate(text) if character == ":"):
            try:
                return self.one(text[:at]), self.one(text[at + 1 :])
            except InputError as error:
                problem = error
        raise problem


class ResultCommand(PersenseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--word", type=Path, metavar="FILE", help="also write a Word file")

    def show(
        self, study: Study, result: "Result", saved: SavedAnalysis | None, word: Path | None
    ) -> None:
        from analysis.core.inference.results import write_records

        if result.obstacle:
            raise InputError(result.obstacle)
        if word:
            from analysis.statistics.manuscript import export_result

            write_output([export_result(study=study, result=result, saved=saved, user=None)], word)
        write_records(self.stdout, result.records)
        simulated = ["These figures are of simulated respondents."] * study.has_simulated
        for message in (result.sentence, *result.warnings, *simulated):
            self.note(message)


class AnalysisCommand(ResultCommand, ABC):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--subgroup", default="", metavar="CONDITION", help="like 'age >= 18'")
        parser.add_argument("--save", metavar="NAME", help="also save it with the study")

    @abstractmethod
    def method(self, keys: Keys, **options: Any) -> dict[str, Any]:
        """The analysis that these options ask for."""

    def handle(self, *, slug: str, subgroup: str, save: str | None, **options: Any) -> None:
        from analysis.core.inference.variables import variables_of
        from analysis.statistics.queries import without_people
        from analysis.statistics.services import run_analysis, save_analysis, specify

        study = study_named(slug)
        dataset = without_people(study)
        asked = specify(self.method(Keys(variables_of(dataset)), **options), subgroup, dataset)
        result, saved = run_analysis(study=study, asked=asked), None
        if save is not None:
            saved = save_analysis(study=study, name=save, asked=asked, user=None)
            self.note(
                f"Saved as analysis {saved.pk}, {'planned' if saved.planned else 'exploratory'}."
            )
            # A plan is saved before there is anyone to analyse, which is no failure.
            if result.obstacle:
                self.note(result.obstacle)
                return
        self.show(study, result, saved, options["word"])
