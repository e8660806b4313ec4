from django.db import connection

WAIT_FOR_READERS_MS = 250


def flush_erased() -> None:
    """Empty SQLite's write-ahead log, where erased rows linger until later writes cover them.

    It gives up soon if the log is in use. The worker's sweep tries again.
    """
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        (usual_wait,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {WAIT_FOR_READERS_MS}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_wait}")
