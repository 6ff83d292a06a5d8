"""How much of a model's context each MCP server's tool schemas take."""

import argparse
import json
import os
from pathlib import Path

from benchmarks import timing
from tests.support.mcp_driver import McpClient


def kilobytes(root: Path, command: list[str] | None = None) -> float:
    with McpClient(root, command=command) as client:
        tools = client.request("tools/list")["tools"]
    return len(json.dumps(tools, separators=(",", ":")).encode()) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backlog", type=os.path.abspath, help="Backlog.md")
    parser.add_argument("--beads", type=os.path.abspath, help="beads-mcp")
    given = parser.parse_args()
    with timing.scratch() as folder:
        os.environ.update(FASTMCP_CHECK_FOR_UPDATES="off", FASTMCP_SHOW_SERVER_BANNER="false")
        root = timing.new_repository(folder / "project")
        own = kilobytes(root)
        timing.report("tool schemas", own, "kB", 4)
        if given.backlog:
            setup = ["init", "demo", "--defaults", "--integration-mode", "none"]
            timing.run([given.backlog, *setup], root)
            theirs = kilobytes(root, [given.backlog, "mcp", "start"])
            timing.report("  over Backlog.md", own / theirs, "x")
        if given.beads:
            timing.report("  over beads-mcp", own / kilobytes(root, [given.beads]), "x")


if __name__ == "__main__":
    main()
