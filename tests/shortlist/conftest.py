"""A small planned project and a scripted adviser."""

import pytest

from byway.llm import calls
from tests.support.adviser import PLAN, Adviser
from tests.support.model_server import ModelServer


@pytest.fixture
def shop(repo):
    repo.write("CLAUDE.md", "# Shop\nPrices are whole cents.\n")
    repo.write("docs/plan.md", PLAN)
    repo.write("src/cart.py", "def total(prices):\n    return sum(prices)\n")
    repo.write("src/tax.py", "RATE = 20\n")
    repo.commit()
    return repo


@pytest.fixture
def adviser(shop, monkeypatch):
    adviser = Adviser()
    monkeypatch.setattr(calls, "FIRST_WAIT_SECONDS", 0)
    with ModelServer(adviser) as adviser.server:
        monkeypatch.setenv("BYWAY_MODELS_ENDPOINT", f"{adviser.server.url}/v1")
        monkeypatch.setenv("BYWAY_MODELS_NAME", "scripted")
        yield adviser


@pytest.fixture
def connect(shop, tmp_path, monkeypatch):
    with ModelServer(Adviser()) as server:

        def connect(kind):
            client = kind(server, tmp_path / "client")
            for name, value in (client.env | {"BYWAY_MODELS_PROVIDER": kind.name}).items():
                monkeypatch.setenv(name, value)
            return client

        yield connect
