"""How much of real Qualtrics surveys PerSense brings.

python -m benchmarks.qualtrics FOLDER
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from surveys.core.errors import InputError
from surveys.core.qualtrics.conversion import convert
from surveys.core.qualtrics.report import Outcome
from surveys.core.rescoring import check_scoring


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of .qsf files")
    files = sorted(parser.parse_args().folder.glob("*.qsf"))
    if not files:
        parser.error("The folder holds no .qsf file.")
    opened = whole = 0
    questions: Counter[Outcome] = Counter()
    lost: Counter[str] = Counter()
    started = time.process_time()
    for file in files:
        try:
            conversion = convert(file.read_bytes())
            check_scoring(conversion.questionnaire)
        except InputError as error:
            print(f"{file.name}: {error}")
            continue
        report = conversion.report
        opened += 1
        whole += report.is_whole
        questions.update(row.outcome for row in report.rows() if row.is_question)
        lost.update({note.topic for note in report.notes() if note.outcome is Outcome.LEFT_OUT})
    seconds = time.process_time() - started
    _print_share("Files that open as a draft", opened, len(files))
    kept = questions[Outcome.CARRIED] + questions[Outcome.CHANGED]
    _print_share("Questions carried or changed", kept, questions.total())
    _print_share("  carried without a change", questions[Outcome.CARRIED], questions.total())
    _print_share("Studies with nothing left out", whole, len(files))
    for topic, count in lost.most_common():
        _print_share(f"  left out: {topic}", count, len(files))
    print(f"CPU seconds per file: {seconds / len(files):.2f}")


def _print_share(name: str, count: int, total: int) -> None:
    print(f"{name:32} {count / max(total, 1):6.1%}  {count:,} of {total:,}")


if __name__ == "__main__":
    main()
