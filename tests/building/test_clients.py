"""Building with the real agent clients. Only the model is scripted."""

import re

import pytest

from tests.support.clients import Claude, Codex
from tests.support.model_server import Call, Failure, ModelServer
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow
TEST = "tests/test_cart.py"


@pytest.fixture
def connect(tmp_path, monkeypatch):
    with ModelServer([]) as server:

        def connect(kind, **settings):
            client = kind(server, tmp_path / "client")
            for name, value in (client.env | settings).items():
                monkeypatch.setenv(name, value)
            return client

        yield connect


def claude_edit(request):
    worktree = re.search(r"working directory: (\S+)", request.text, re.I)[1]
    return Call("Write", {"file_path": f"{worktree}/{TEST}", "content": "pass\n"})


CODEX_EDIT = Call(
    "apply_patch", {"patch": f"*** Begin Patch\n*** Add File: {TEST}\n+pass\n*** End Patch"}
)


@pytest.mark.parametrize(("kind", "edit"), [(Claude, claude_edit), (Codex, CODEX_EDIT)])
def test_a_note_is_built_in_the_background_from_a_dirty_tree(cli, connect, shop, note, kind, edit):
    client = connect(kind, BYWAY_MODELS_PROVIDER=kind.name, BYWAY_VERIFY=f"test -f {TEST}")
    client.model.play([edit, "I added a test."])
    shop.write("src/tax.py", "RATE = 5\n")
    shop.write("scratch.txt", "mine")
    before = (shop.git("rev-parse", "main"), shop.git("status", "--porcelain"))

    assert cli("do", note, "--background", "--json").json["outcome"] == "started"
    record = wait_until(lambda: (now := cli.show(note))["status"] == "pending" and now, 180)
    (run,) = record["earlier_runs"]
    build = run["build"]
    assert (build["agent"], build["summary"]) == (kind.name, "I added a test."), run
    assert (build["files"], build["passed"]) == ([TEST], True)
    assert re.search(rf"^(Write|Edit) {TEST}$", run["output"], re.M) and "{" not in run["output"]
    assert "Round the total" in client.model.requests[0].text
    assert "+pass" in cli("show", note).stdout
    assert (shop.git("rev-parse", "main"), shop.git("status", "--porcelain")) == before
    cli("accept", note)
    assert (shop.read(TEST), shop.read("src/tax.py")) == ("pass\n", "RATE = 5\n")


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_model_that_refuses_is_named_as_the_cause(cli, connect, note, kind):
    client = connect(kind, BYWAY_MODELS_PROVIDER=kind.name, BYWAY_MODELS_RETRIES="0")
    client.model.play(lambda _: Failure(400, "no such model"))
    assert "no such model" in cli("do", note, "--json", expect=1).json["reasons"][0]
