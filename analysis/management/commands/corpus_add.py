from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from analysis.jobs import kinds, runner
from analysis.management.user_files import add_reading_options
from analysis.models import Job
from analysis.models.praise import CorpusFile
from surveys.core.errors import InputError
from surveys.management.base import PersenseCommand


class Command(PersenseCommand):
    help = "Index texts as a corpus for `praise`, or add to one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument(
            "files", metavar="FILE", nargs="+", type=Path, help="text, gzipped text or a table"
        )
        parser.add_argument(
            "--text", metavar="COL", default="", help="a table's column (default: the longest)"
        )
        add_reading_options(parser)

    def handle(self, *, name: str, files: list[Path], text: str, **options: Any) -> None:
        from analysis.praise import corpora

        reading = {"column": text, "sheet": options["sheet"], "encoding": options["encoding"]}
        with ExitStack() as stack:
            opened = [(path.name, stack.enter_context(path.open("rb"))) for path in files]
            corpus, job = corpora.add_files(name=name, files=opened, user=None, **reading)
        if job is None:
            self.note(f"{corpus.name} already has this text. Nothing was added.")
            return
        added = list(
            corpus.files.filter(state=CorpusFile.State.WAITING).values_list("pk", flat=True)
        )
        self.note("Indexing…")
        try:
            runner.run_now(job)
        except InputError:
            if not corpus.files.exists():
                corpora.delete_corpus(corpus=corpus)
            raise
        finally:
            runner.drain(Job.objects.filter(handler=kinds.CLEAR_CORPUS.name))
        ready = corpus.files.filter(state=CorpusFile.State.READY)
        for notes in ready.filter(pk__in=added).values_list("notes", flat=True):
            for note in notes:
                self.note(note)
        sentences = sum(ready.values_list("sentence_count", flat=True))
        self.note(f"{corpus.name} now has {sentences:,} sentences.")
