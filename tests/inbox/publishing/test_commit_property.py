"""`--commit` never commits or disturbs anything but the item's change.

The commit, the index and the files are each modelled as lines. What each must hold afterwards is
worked out from the model, with no merge.
"""

import random
import subprocess

import pytest

LINES = 8
NAMES = ["a.txt", "sub dir/b,c.txt", "-ü[1].txt"]


class Checkout:
    """`layers` are the commit, the index and the files: each maps a name to its lines."""

    def __init__(self, repo, rng):
        self.repo, self.rng = repo, rng
        self.converts = rng.random() < 0.3
        self.ending = rng.choice(["\n", "\r\n"]) if not self.converts else "\n"
        repo.git("config", "core.autocrlf", str(self.converts).lower())
        repo.git("rm", "-q", "README.md")
        self.layers = [
            {name: [f"<{n} of {k}>" for n in range(LINES)] for k, name in enumerate(NAMES)}
        ]
        self.write({})
        repo.commit()
        self.mess_up("staged")
        repo.git("add", "-A")
        self.mess_up("unstaged")

    def mess_up(self, word):
        rng, below = self.rng, self.layers[-1]
        layer = {name: list(lines) for name, lines in below.items()}
        for _ in range(rng.randrange(6)):
            lines = layer[rng.choice(list(layer))]
            place, own = rng.randrange(len(lines)), f"<{word} {rng.random()}>"
            lines[place : place + 1] = rng.choice([[own], [own, lines[place]], []])
            lines += [] if lines else [own]
        if rng.random() < 0.5:
            layer[f"{word}.txt"] = [f"<{word}>"]
        if rng.random() < 0.2:
            del layer[rng.choice(list(layer))]
        self.layers.append(layer)
        self.write(below)

    def write(self, below):
        for name, lines in self.layers[-1].items():
            self.repo.write(name, self.text(lines, on_disk=True))
        for name in below.keys() - self.layers[-1].keys():
            (self.repo.root / name).unlink()

    def text(self, lines, on_disk=False):
        ending = "\r\n" if on_disk and self.converts else self.ending
        return "".join(line + ending for line in lines).encode()

    def expected(self, change=lambda layer: layer):
        return [
            {name: self.text(lines, on_disk=number == 2) for name, lines in change(layer).items()}
            for number, layer in enumerate(self.layers)
        ]

    def found(self):
        root = self.repo.root

        def stored(prefix, *listing):
            names = filter(None, self.repo.git(*listing, "-z").split("\0"))
            show = ["git", "cat-file", "blob"]
            return {n: subprocess.check_output([*show, f"{prefix}:{n}"], cwd=root) for n in names}

        files = (p for p in root.rglob("*") if p.is_file() and ".git" not in p.parts)
        return [
            stored("HEAD", "ls-tree", "-r", "--name-only", "HEAD"),
            stored("", "ls-files"),
            {path.relative_to(root).as_posix(): path.read_bytes() for path in files},
        ]


def some_change(rng, layers):
    """An action, what it does to a layer, and whether it may be refused and must be."""
    name = rng.choice(list(layers[2]))
    versions = [layer.get(name, []) for layer in layers]
    kind = rng.choice(["edit"] * 4 + ["create", "delete"])
    if kind == "create":
        action = {"type": "create-file", "file_path": "new/made.txt", "content": ""}
        return action, lambda layer: layer | {"new/made.txt": []}, False, False
    if kind == "delete":
        differs = not versions[0] == versions[1] == versions[2]
        action = {"type": "delete-file", "file_path": name}
        return action, lambda it: {n: it[n] for n in it if n != name}, differs, differs
    old = rng.choice(versions[2])
    new = rng.choice([["<fixed>"], ["<fixed>", "<more>"]])

    def change(layer):
        lines = layer[name]
        return layer | {name: [x for line in lines for x in (new if line == old else [line])]}

    def around(lines):
        padded = ["", *lines, ""]
        return old in lines and padded[padded.index(old) - 1 : padded.index(old) + 2]

    action = {"file_path": name, "edits": [{"old": old, "new": "\n".join(new)}]}
    crowded = not around(versions[0]) == around(versions[1]) == around(versions[2])
    return action, change, crowded, old not in versions[0]


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 30))]
)
def test_only_the_items_change_moves(cli, repo, seed):
    rng = random.Random(seed)
    checkout = Checkout(repo, rng)
    action, change, may_refuse, must_refuse = some_change(rng, checkout.layers)
    item, start = cli.add(action=action)["suggestion_id"], repo.git("rev-parse", "HEAD")
    result = cli("accept", item, "--commit", expect=None)
    if result.exit_code:
        assert may_refuse, result.stderr
    else:
        assert not must_refuse
        assert repo.git("rev-parse", "HEAD^") == start
        assert checkout.found() == checkout.expected(change)
        cli("undo", item)
    assert repo.git("rev-parse", "HEAD") == start
    assert checkout.found() == checkout.expected()
