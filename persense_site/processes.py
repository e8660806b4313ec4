"""Child processes that end when their parent does, however it ends."""

import gc
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
NEW_OBJECTS_PER_COLLECTION = 50_000


def affordable_processes() -> int:
    """One for each core, but no more than one for each gigabyte of memory."""
    gigabytes = round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30)
    return max(min(os.cpu_count() or 1, gigabytes), 1)


def start_child(*arguments: str) -> subprocess.Popen[bytes]:
    # -P keeps the working directory, and anyone's analysis.py in it, off sys.path.
    command = [sys.executable, "-P", "-m", "persense_site", *arguments, "--child"]
    # Its own group, so that Ctrl-C reaches the parent alone and it decides what ends. Not its own
    # session: Linux shares the cores equally between sessions, whatever their priority.
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, env=os.environ | ONE_THREAD, process_group=0
    )


def collect_garbage_rarely() -> None:
    """By default Python searches every 700 objects, and loading libraries makes 300,000."""
    gc.set_threshold(NEW_OBJECTS_PER_COLLECTION)


def ignores_hangups() -> bool:
    """True under `nohup`."""
    return signal.getsignal(signal.SIGHUP) == signal.SIG_IGN


def exit_with_parent() -> None:
    """Exit once the parent's end of our standard input closes, which even kill -9 does."""
    exit_after(lambda: os.read(sys.stdin.fileno(), 1))


def exit_after(wait: Callable[[], object]) -> None:
    def wait_then_exit() -> None:
        wait()
        os._exit(0)

    threading.Thread(target=wait_then_exit, daemon=True).start()
