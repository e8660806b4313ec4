"""Keys files: which scales each item is in, and in which direction."""

import pandas as pd

from surveys.core.errors import InputError
from surveys.core.importing.plan import ScoringKey
from surveys.core.tables import read_table
from surveys.core.tables.cells import cell_error
from surveys.core.tables.columns import list_names
from surveys.core.tables.spelling import canonical, fold

HEADINGS = {
    "id": ("id", "item", "column", "variable", "name"),
    "trait": ("trait", "scale", "factor", "domain"),
    "key": ("key", "keying", "keyed", "direction", "sign"),
    "text": ("text", "wording"),
}
IS_REVERSE = {"+": False, "1": False, "plus": False, "-": True, "-1": True, "minus": True}
MAX_TRAIT_LENGTH = 100


def read_keys(content: bytes, name: str) -> tuple[ScoringKey, ...]:
    """Read `id,trait,key`, with `text` if it is there. Rows without a trait are not scored.

    An id has a row for each of its scales.

    >>> read_keys(b"id,trait,key\\nE2,E,-", "keys.csv")
    (ScoringKey(item='E2', trait='E', reverse=True, text=''),)
    """
    try:
        expected = [heading for spellings in HEADINGS.values() for heading in spellings]
        return _keys_in(read_table(content, name, expected=expected))
    except InputError as error:
        raise InputError(f"In the keys file {name}: {error}") from error


def _keys_in(table: pd.DataFrame) -> tuple[ScoringKey, ...]:
    items, traits, signs = (_column(table, heading) for heading in ("id", "trait", "key"))
    texts = _column(table, "text", required=False)
    keys: dict[tuple[str, str], ScoringKey] = {}
    ids: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for row, item, trait, sign, text in zip(table.index, items, traits, signs, texts, strict=True):
        if not trait and not sign:
            continue
        if not (item and trait and sign):
            raise InputError(f"Row {row} needs an id, a trait and a key.")
        if canonical(sign) not in IS_REVERSE:
            raise cell_error(signs, sign, "a key is + or -, or 1 or -1.")
        if len(trait) > MAX_TRAIT_LENGTH:
            raise cell_error(traits, trait, f"a trait has at most {MAX_TRAIT_LENGTH} characters.")
        trait = spellings.setdefault(fold(trait).rstrip(". "), trait)
        item = ids.setdefault(canonical(item), item)
        key = ScoringKey(item=item, trait=trait, reverse=IS_REVERSE[canonical(sign)], text=text)
        if keys.setdefault((item, trait), key).reverse != key.reverse:
            raise InputError(f"Row {row} lists {item} again under {trait}, with the other key.")
    if not keys:
        raise InputError("No row has a trait and a key.")
    return tuple(keys.values())


def _column(table: pd.DataFrame, heading: str, required: bool = True) -> pd.Series:
    names = {fold(name): name for name in table.columns}
    for spelling in HEADINGS[heading]:
        if spelling in names:
            return table[names[spelling]]
    if required:
        raise InputError(
            f"There is no column {heading!r}. It needs id, trait and key, "
            f"and has: {list_names(table.columns)}."
        )
    return pd.Series("", index=table.index)
