"""A shell's history mixes all projects and has no folders. Guess which commands are this one's."""

import os

from byway.hosts.logs.events import Step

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


def could_run_in(root: str, step: Step) -> bool:
    """Whether the project has the tool's manifest, or a file that the command names."""
    named = [word for word in step.words if "/" in word[1:] or "." in word[1:]]
    needed = _NEEDS.get(step.words[0]) or [word for word in named if word[0] not in "/~"]
    return any(os.path.exists(os.path.join(root, path)) for path in needed if ".." not in path)
