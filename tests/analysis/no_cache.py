"""Running code as on a read-only install, where Numba cannot cache what it compiles."""

import os
import subprocess
import sys

from tests.support import ROOT


def run_without_numba_cache(code, folder):
    """What the code prints. Numba may use only a path that even root cannot make a folder."""
    (folder / "file").touch()
    nowhere = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(folder / "file" / "cache"),
    }
    return subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | nowhere, cwd=ROOT, text=True
    )
