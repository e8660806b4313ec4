"""A question's or a trait's key as the last part of an address. Imported keys can be any text."""

import re
from urllib.parse import unquote

from django.urls.converters import PathConverter

# What browsers and proxies would tidy away, or a route would not match, even once it is quoted.
FRAGILE = re.compile(r"[%/\n]|^\.(?=\.?\Z)")


class KeyConverter(PathConverter):
    def to_python(self, value: str) -> str:
        return unquote(value)

    def to_url(self, value: str) -> str:
        return FRAGILE.sub(lambda found: f"%{ord(found[0]):02X}", str(value))
