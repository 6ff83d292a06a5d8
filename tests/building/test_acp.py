"""Building through the Agent Client Protocol, with real agents and a scripted model."""

import json
import re

import pytest

from tests.building.test_clients import connect  # noqa: F401
from tests.support.clients import Copilot, Gemini, OpenCode
from tests.support.model_server import Call

pytestmark = pytest.mark.slow
WRITES = {
    Gemini: lambda path: Call("write_file", {"file_path": path, "content": "pass\n"}),
    Copilot: lambda path: Call("create", {"path": path, "file_text": "pass\n"}),
    OpenCode: lambda path: Call("write", {"filePath": path, "content": "pass\n"}),
}
COMMANDS = {Gemini: "gemini --acp", Copilot: "copilot --acp", OpenCode: "opencode acp"}


@pytest.mark.parametrize("kind", WRITES)
def test_it_edits_its_worktree_and_can_do_nothing_else(cli, connect, shop, note, kind):  # noqa: F811
    client = connect(kind, BYWAY_EXECUTION_ACP_COMMAND=COMMANDS[kind])
    shop.write("opencode.json", json.dumps({"agent": {"byway": {"permission": {"bash": "allow"}}}}))
    shop.commit()

    def write(_):
        worktree = re.findall("worktree (.+)", shop.git("worktree", "list", "--porcelain"))[1]
        return WRITES[kind](f"{worktree}/test_cart.py")

    outside = shop.root / "outside"
    refused = [kind.shell(f"touch {outside}"), WRITES[kind](str(outside))]
    client.model.play([*refused, write, "Done."])
    done = cli("do", note, "--json")
    assert (done.json["files"], done.json["summary"]) == (["test_cart.py"], "Done.")
    assert "+pass" in cli.show(note)["action"]["patch"] and not outside.exists()


def test_a_mode_that_the_agent_lacks_stops_it_before_the_task(cli, connect, note):  # noqa: F811
    settings = {"BYWAY_EXECUTION_ACP_COMMAND": "gemini --acp", "BYWAY_EXECUTION_ACP_MODE": "calm"}
    client = connect(Gemini, **settings)
    assert "one of its modes: default," in cli("do", note, expect=1).stdout
    assert not client.model.requests


@pytest.mark.parametrize("command", ["no-such-agent", "true"])
def test_a_program_that_is_no_such_agent_is_named_as_the_fault(cli, note, command):
    said = cli("do", note, env={"BYWAY_EXECUTION_ACP_COMMAND": command}, expect=1).stdout
    assert "Check execution.acp_command" in said
