import pytest

from tests.support.bench import set_up
from tests.support.clients import Claude, Codex
from tests.support.model_server import ModelServer


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture(params=[Claude, Codex], ids=["claude", "codex"])
def bench(request, model, home, repo):
    return set_up(request.param, model, home, repo.root)


@pytest.fixture
def claude(model, home, repo):
    return set_up(Claude, model, home, repo.root)


@pytest.fixture
def codex(model, home, repo):
    return set_up(Codex, model, home, repo.root)
