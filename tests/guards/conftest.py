import pytest

from analysis.core.text.pretrained import Pretrained
from surveys.accounts.forms import tries_at_account_from_address
from tests.guards.crawling import crawl
from tests.guards.world import World, undone

# Looking for doctests would import it.
collect_ignore = ["postgresql_settings.py"]


@pytest.fixture(scope="package")
def built_world(django_db_setup, django_db_blocker):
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
