"""Installs the peers into .tools, then runs every benchmark beside them.

python -m benchmarks [NAME...] [--logs-repository DIR] [--clones DIR] [--release PROGRAM]
"""

import argparse
import subprocess
import sys
from pathlib import Path

PEERS = Path(__file__).resolve().parent.parent / ".tools" / "peers"
FROM_PYPI = ("ftask==0.2.0", "agnix==0.59.3", "beads-mcp==1.3.2")
FROM_NPM = (
    "backlog.md@1.52.0",
    "get-shit-done-cc@1.42.3",
    "ccusage@20.0.24",
    "@yawlabs/ctxlint@0.14.1",
)


def install_peers() -> None:
    """Each Python peer has an environment to itself, so that nothing else slows its start."""
    for requirement in FROM_PYPI:
        name = requirement.partition("==")[0]
        if not python_peer(name).exists():
            subprocess.run([sys.executable, "-m", "venv", PEERS / name], check=True)
            pip = [PEERS / name / "bin/pip", "install", "--quiet", "--disable-pip-version-check"]
            subprocess.run([*pip, requirement], check=True)
    if not node_peer("ctxlint").exists():
        npm = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", PEERS]
        subprocess.run([*npm, *FROM_NPM], check=True)


def python_peer(name: str) -> Path:
    return PEERS / name / "bin" / name


def node_peer(name: str) -> Path:
    return PEERS / "node_modules/.bin" / name


def main() -> None:
    runs: dict[str, list[str | Path]] = {
        "inbox": ["--ftask", python_peer("ftask"), "--backlog", node_peer("backlog")],
        "agents": ["--gsd", PEERS / "node_modules/get-shit-done-cc/hooks/gsd-context-monitor.js"],
        "tool_schemas": ["--backlog", node_peer("backlog"), "--beads", python_peer("beads-mcp")],
        "warm_hook": [],
        "drift": ["--ctxlint", node_peer("ctxlint"), "--agnix", python_peer("agnix")],
        "mining": ["--ccusage", node_peer("ccusage")],
        "memory": [],
        "notifications": [],
        "projects": [],
        "web": [],
        "teams": [],
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(runs))
    parser.add_argument("--logs-repository", type=Path, help="a clone of entireio/cli")
    parser.add_argument("--clones", type=Path, help="a folder of repositories to check")
    parser.add_argument("--release", type=Path, help="an earlier `byway`, for `bulk`")
    given = parser.parse_args()
    if given.release:
        runs["bulk"] = ["--release", given.release]
    elif "bulk" in given.names:
        parser.error("bulk needs --release")
    if unknown := set(given.names) - set(runs):
        parser.error(f"no benchmark is named {', '.join(unknown)}")
    runs["mining"] += ["--repository", given.logs_repository] if given.logs_repository else []
    runs["drift"] += ["--clones", given.clones] if given.clones else []
    install_peers()
    for name in given.names or runs:
        print(f"\n== {name}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *runs[name]], check=True)


if __name__ == "__main__":
    main()
