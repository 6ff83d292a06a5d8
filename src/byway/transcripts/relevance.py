"""A shell's history mixes all projects and has no folders. Guess which commands are this one's."""

import os

from byway.transcripts.checkouts import absolute
from byway.transcripts.condense import Progress
from byway.transcripts.events import Step
from byway.transcripts.read_only import only_looks
from byway.transcripts.shell import split, unquote

_MANIFESTS = {
    "npm npx pnpm yarn bun": "package.json",
    "make": "Makefile makefile GNUmakefile",
    "just": "justfile Justfile .justfile",
    "task": "Taskfile.yml Taskfile.yaml",
    "mise": "mise.toml .mise.toml",
    "cargo": "Cargo.toml",
    "go gofmt golangci-lint": "go.mod",
    "uv poetry pdm hatch tox pytest ruff mypy black": "pyproject.toml setup.py requirements.txt",
    "bundle rake rails rspec": "Gemfile",
    "composer": "composer.json",
    "mvn": "pom.xml",
    "gradle": "build.gradle build.gradle.kts",
    "mix": "mix.exs",
    "cmake ctest": "CMakeLists.txt",
    "docker docker-compose": "Dockerfile compose.yaml compose.yml docker-compose.yml",
    "git gh": ".git",
}
_NEEDS = {tool: files.split() for tools, files in _MANIFESTS.items() for tool in tools.split()}


def own_steps(command: str, progress: Progress) -> tuple[Step, ...]:
    """All commands of a history that was named; of one that was found, this project's."""
    checkouts, place = progress.checkouts, progress.place
    steps, folder = [], ""
    for step in split(command):
        if step.words[0] == "cd":
            target = unquote(step.words[-1]) if step.words[1:] else "~"
            if os.path.isdir(inside := absolute(target, checkouts.project)):
                folder = checkouts.relative(inside, "") or ""
            place.cwd = absolute(os.path.expanduser(target), place.cwd or checkouts.project)
            if not os.path.isdir(place.cwd):
                place.cwd = ""  # lost track, as happens with several terminals
        elif not only_looks(step.words):
            elsewhere = place.cwd and checkouts.root_of(place.cwd) is None
            if checkouts.foreign or (not elsewhere and _could_run_in(checkouts.project, step)):
                steps.append(Step(step.words, step.variables, folder))
    return tuple(steps)


def _could_run_in(root: str, step: Step) -> bool:
    """Whether the project has the tool's manifest, or a file that the command names."""
    named = [word for word in step.words if "/" in word[1:] or "." in word[1:]]
    needed = _NEEDS.get(step.words[0]) or [word for word in named if word[0] not in "/~"]
    return any(os.path.exists(os.path.join(root, path)) for path in needed if ".." not in path)
