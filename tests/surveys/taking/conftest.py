import pytest

from surveys.taking import entry_views
from tests.surveys.taking.small import small_study
from tests.taking import Participant


@pytest.fixture(autouse=True)
def fresh_throttles():
    yield
    entry_views.entry_throttle.reset()
    entry_views.id_lookup_throttle.reset()


@pytest.fixture
def small(owner):
    return small_study(owner)


@pytest.fixture
def person(client, small):
    """Someone on the first page of the small study."""
    person = Participant(client)
    person.start("/s/small/")
    return person
