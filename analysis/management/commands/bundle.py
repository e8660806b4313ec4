from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.management.output import write_output
from surveys.management.base import PersenseCommand
from surveys.studies.queries import study_named


class Command(PersenseCommand):
    help = "Bring the results up to date, and write a replication bundle."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--output", type=Path, metavar="FILE", help="default: SLUG-bundle.zip")
        parser.add_argument(
            "--publish-labels",
            action="store_true",
            help="confirm that the rare words in imported columns identify nobody",
        )

    def handle(self, *, slug: str, output: Path | None, **options: Any) -> None:
        from analysis.exports.bundle_writing import export_bundle, trained_models
        from analysis.exports.rare_labels import digest_of, rare_labels, require_labels_read
        from analysis.training.services import train_now

        study = study_named(slug)
        seen = digest_of(rare_labels(study)) if options["publish_labels"] else ""
        require_labels_read(study, seen)
        train_now(study=study, models=trained_models(study))
        download = export_bundle(study=study, labels_seen=seen)
        write_output(download.content, output := output or Path(download.file_name))
        self.note(f"Wrote {output}.")
