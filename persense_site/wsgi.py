import os

import django

from persense_site.shortcut import ShortcutHandler

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "persense_site.settings")
django.setup(set_prefix=False)
application = ShortcutHandler()
