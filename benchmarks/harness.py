"""What the benchmarks share: timing, peers' environments, a scratch install and table output."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import psutil
from platformdirs import user_cache_dir

ROOT = Path(__file__).resolve().parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of some runs, which other load on the machine disturbs least."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def process_cpu_seconds(pid: int, *, children: bool = True) -> float:
    """The CPU time that a running server has used so far."""
    server = psutil.Process(pid)
    processes = [server, *(server.children(recursive=True) if children else ())]
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def peer_python(name: str, *requirements: str) -> Path:
    """The interpreter of a peer's own environment, made on first use."""
    folder = Path(user_cache_dir("persense-benchmarks")) / name
    python, stamp = folder / "bin" / "python", folder / "requirements"
    if not stamp.exists() or stamp.read_text() != " ".join(requirements):
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        stamp.write_text(" ".join(requirements))
    return python


def scratch_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="persense-benchmark-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def start_django() -> None:
    """Set up PerSense in this process, on an empty SQLite database of its own."""
    import django

    from persense_site.cli import migrate_if_needed

    for name in [name for name in os.environ if name.startswith("PERSENSE_")]:
        del os.environ[name]
    os.environ["PERSENSE_DATA_DIR"] = str(scratch_folder())
    os.environ["DJANGO_SETTINGS_MODULE"] = "persense_site.settings"
    django.setup()
    migrate_if_needed()


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, with each row printed as soon as it is measured."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
