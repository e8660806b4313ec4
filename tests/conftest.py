import gc
import shutil
from itertools import count

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from analysis import sweep
from analysis.jobs import runner
from analysis.models import Job
from persense_site.processes import collect_garbage_rarely
from surveys.accounts.services import ensure_user
from surveys.core.instruments import load_template
from surveys.models import MemberRole, Study
from surveys.studies.services import create_study
from tests.browsing import chromium
from tests.support import Install, Postgres

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")
collect_garbage_rarely()


def pytest_collection_finish():
    """What is loaded by now stays, so no search for garbage need look at it."""
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def one_thread_per_process():
    with threadpool_limits(1):
        yield


@pytest.fixture
def owner(db):
    return ensure_user(email="owner@example.org")


@pytest.fixture
def study(owner):
    """An open study on the default template, with nobody in it."""
    questionnaire = load_template("persense")
    return create_study(slug="s", questionnaire=questionnaire, owner=owner, state=Study.State.OPEN)


@pytest.fixture
def owner_client(client, owner):
    client.force_login(owner)
    return client


@pytest.fixture
def member(db):
    def add(study, role=MemberRole.VIEWER):
        user = ensure_user(email=f"{role.name.lower()}.{study.slug}@example.org")
        study.memberships.create(user=user, role=role)
        return user

    return add


@pytest.fixture
def run_jobs(db):
    """Do here what a worker would: every job, or those whose handler starts with a prefix."""

    def run(prefix=""):
        sweep.queue_changed_studies()
        runner.complete(Job.objects.filter(handler__startswith=prefix))
        assert not list(Job.objects.filter(state=Job.State.FAILED).values("handler", "message"))

    return run


@pytest.fixture(scope="session")
def migrated_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("migrated") / "data"
    Install(folder).run("migrate")
    return folder


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory, migrated_folder):
    """Makes data folders with no study or account. Copying tables is quicker than making them."""
    return lambda: shutil.copytree(migrated_folder, tmp_path_factory.mktemp("site") / "data")


@pytest.fixture(scope="session")
def new_database(tmp_path_factory):
    """Makes such databases on one PostgreSQL server, and returns the address of each."""
    folder, numbers = tmp_path_factory.mktemp("template"), count()
    with Postgres() as server:
        Install(folder, PERSENSE_DATABASE_URL=server.url).run("migrate")
        yield lambda: server.copy_database(f"copy{next(numbers)}")


@pytest.fixture
def install(tmp_path, migrated_folder):
    with Install(shutil.copytree(migrated_folder, tmp_path / "data")) as install:
        yield install


@pytest.fixture
def postgres_install(tmp_path, new_database):
    with Install(tmp_path / "postgres", PERSENSE_DATABASE_URL=new_database()) as install:
        yield install


# Per module: while Playwright's event loop lives, Django refuses queries in this thread.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def mail_server(settings):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://persense.example.org"
