import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("PERSENSE_")]:
    del os.environ[name]
os.environ["PERSENSE_DATA_DIR"] = tempfile.mkdtemp(prefix="persense-tests-")
atexit.register(shutil.rmtree, os.environ["PERSENSE_DATA_DIR"], ignore_errors=True)

from persense_site.settings import *  # noqa: E402, F403

# A file, as in production, so that threads share it under the same locking.
DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
