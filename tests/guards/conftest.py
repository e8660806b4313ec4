import pytest
from django.db import connection

from analysis.core.text.pretrained import Pretrained
from analysis.praise.index import INDEX, ensure_index
from surveys.accounts.forms import tries_at_account_from_address
from tests.guards.crawling import crawl
from tests.guards.world import World, undone

# Looking for doctests would import it.
collect_ignore = ["postgresql_settings.py"]


@pytest.fixture(scope="package")
def search_index(django_db_setup, django_db_blocker):
    """Were it made in the world's transaction, SQLite would reload its schema at each rollback."""
    with django_db_blocker.unblock():
        ensure_index()
    yield
    if connection.vendor == "sqlite":
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            cursor.execute(f"DROP TRIGGER {INDEX}_insert")
            cursor.execute(f"DROP TRIGGER {INDEX}_delete")
            cursor.execute(f"DROP TABLE {INDEX}")


@pytest.fixture(scope="package")
def built_world(search_index, django_db_blocker):
    """Built once, in a transaction around those of the tests."""
    with pytest.MonkeyPatch.context() as patch, django_db_blocker.unblock(), undone():
        patch.setattr(Pretrained, "available", property(lambda model: False))
        yield World()
    tries_at_account_from_address.reset()


@pytest.fixture
def world(built_world, db):
    return built_world


@pytest.fixture(scope="package")
def pages(built_world):
    with undone():
        return crawl(built_world)
