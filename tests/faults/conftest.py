import shutil

import pytest

from tests.faults.sites import Site


@pytest.fixture(scope="session")
def prepared_folder(new_folder):
    folder = new_folder()
    Site(folder, log=None).create_study()
    return folder


@pytest.fixture
def site(tmp_path, prepared_folder):
    with Site(shutil.copytree(prepared_folder, tmp_path / "data"), tmp_path / "log") as site:
        yield site
