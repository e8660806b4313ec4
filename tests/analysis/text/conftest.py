import pytest

from analysis.core.text.pretrained import Pretrained


@pytest.fixture(autouse=True)
def base_install(request, monkeypatch):
    """Extras are slow, so only the tests that ask for `extras` find their models."""
    if "extras" not in request.fixturenames:
        monkeypatch.setattr(Pretrained, "available", property(lambda model: False))


@pytest.fixture
def extras():
    pass
