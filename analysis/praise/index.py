"""The full-text index over corpus sentences: FTS5 on SQLite, GIN on PostgreSQL.

It is derived from the sentence table and kept in step by the database. It is made on first use,
and again wherever it is missing, as after a backup has been restored into a new database.
"""

from collections.abc import Sequence

from django.db import connection, transaction

from analysis.models.praise import CorpusSentence

MOST_CANDIDATES = 1000
TABLE = CorpusSentence._meta.db_table
INDEX = "praise_search"
VECTOR = "to_tsvector('simple', terms)"
IS_INDEXED = {
    # Altering a table on SQLite drops its triggers, so a missing trigger means a stale index.
    "sqlite": f"SELECT 1 FROM sqlite_master WHERE name = '{INDEX}_delete'",
    "postgresql": f"SELECT 1 WHERE to_regclass('{INDEX}') IS NOT NULL",
}
CREATE = {
    "sqlite": (
        f"""CREATE VIRTUAL TABLE IF NOT EXISTS {INDEX} USING fts5(
            terms, content={TABLE}, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)""",
        f"INSERT INTO {INDEX}({INDEX}) VALUES ('rebuild')",
        f"""CREATE TRIGGER IF NOT EXISTS {INDEX}_insert AFTER INSERT ON {TABLE} BEGIN
            INSERT INTO {INDEX}(rowid, terms) VALUES (new.id, new.terms); END""",
        f"""CREATE TRIGGER IF NOT EXISTS {INDEX}_delete AFTER DELETE ON {TABLE} BEGIN
            INSERT INTO {INDEX}({INDEX}, rowid, terms) VALUES ('delete', old.id, old.terms); END""",
    ),
    "postgresql": (
        # Makes a second creator wait, and then find the index there.
        f"LOCK TABLE {TABLE} IN SHARE ROW EXCLUSIVE MODE",
        f"CREATE INDEX IF NOT EXISTS {INDEX} ON {TABLE} USING gin ({VECTOR})",
    ),
}
# The joins and sums below keep each planner on the full-text index.
SEARCH = {
    "sqlite": f"""SELECT text FROM {INDEX} CROSS JOIN {TABLE} ON id = {INDEX}.rowid
        WHERE {INDEX} MATCH %s AND file_id IN (SELECT value FROM json_each(%s))
        ORDER BY {INDEX}.rowid LIMIT {MOST_CANDIDATES}""",
    "postgresql": f"""SELECT text FROM {TABLE}
        WHERE {VECTOR} @@ plainto_tsquery('simple', %s) AND file_id + 0 = ANY(%s)
        ORDER BY id + 0 LIMIT {MOST_CANDIDATES}""",
}


def ensure_index() -> None:
    with connection.cursor() as cursor:
        cursor.execute(IS_INDEXED[connection.vendor])
        if not cursor.fetchone():
            with transaction.atomic():
                for statement in CREATE[connection.vendor]:
                    cursor.execute(statement)


def add_sentences(file_id: int, sentences: Sequence[tuple[str, str]]) -> None:
    """Insert texts with their terms in one statement, since FTS5 flushes after each statement."""
    rows = ", ".join([f"({file_id:d}, %s, %s)"] * len(sentences))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {TABLE} (file_id, text, terms) VALUES {rows}",
            [part for sentence in sentences for part in sentence],
        )


def search(file_ids: list[int], terms: Sequence[str]) -> list[str]:
    """The first sentences of these files that have all the terms."""
    if not "".join(terms).isalnum():  # the index holds nothing else
        return []
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            quoted = " ".join(f'"{term}"' for term in terms)
            cursor.execute(SEARCH["sqlite"], [quoted, str(file_ids)])
        else:
            cursor.execute(SEARCH["postgresql"], [" ".join(terms), file_ids])
        return [text for (text,) in cursor.fetchall()]
