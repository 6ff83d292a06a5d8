"""Cards whose findings differ from branch to branch."""

import random

import pytest

from tests.support.cli import Cli


@pytest.fixture
def trees(repo, tmp_path):
    repo.write("src/one.py", "")
    repo.commit()
    return [repo, repo.worktree(tmp_path / "second"), repo.worktree(tmp_path / "third")]


def scan(tree, names):
    """Returns the findings on each open card."""
    tree.write(
        "CLAUDE.md", "".join(f"The entry point is `src/ledger_{name}.py`.\n" for name in names)
    )
    Cli(tree.root)("scan")
    cards = Cli(tree.root)("list", "--search", "CLAUDE.md", "--json").json
    keys = [card["metadata"]["finding_keys"] for card in cards]
    return sorted("".join(key[-4] for key in group) for group in keys)


def test_a_branch_with_fewer_findings_takes_none_off_the_card(trees):
    main, second, _ = trees
    assert scan(main, "ab") == ["ab"]
    assert scan(second, "b") == ["ab"]
    assert scan(main, "b") == ["b"]
    assert scan(main, "") == ["b"]
    assert scan(second, "") == []


def test_what_only_one_branch_has_is_on_a_card_of_its_own(trees, cli):
    main, second, _ = trees
    scan(main, "ab")
    assert scan(second, "bc") == ["ab", "c"]
    assert cli("list").stdout.count("on second") == 1
    assert scan(main, "abd") == ["abd", "c"]
    assert scan(second, "") == ["abd"]


def test_a_branch_that_fixed_one_gets_a_card_that_fits_its_files(trees, cli):
    main, second, _ = trees
    scan(main, "ab"), scan(second, "ab")
    assert scan(main, "a") == ["a", "ab"]
    assert cli("list").stdout.count("on second") == 1
    assert scan(second, "ab") == ["a", "b"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_no_order_of_scans_loses_a_finding_or_keeps_one_for_ever(trees, seed):
    chance, present = random.Random(seed), dict.fromkeys(trees, "")
    for _ in range(12):
        tree = chance.choice(trees)
        present[tree] = "".join(name for name in "abcd" if chance.random() < 0.5)
        assert set("".join(scan(tree, present[tree]))) >= set("".join(present.values()))
    for tree in trees * 2:
        listed = scan(tree, present[tree])
    assert set("".join(listed)) == set("".join(present.values()))


@pytest.mark.slow
def test_worktrees_that_are_detached_at_one_commit_keep_their_own_findings(trees):
    _, second, third = trees
    for tree in (second, third):
        tree.git("switch", "-q", "--detach")
    assert scan(second, "ab") == ["ab"]
    assert scan(third, "bc") == ["ab", "c"]
    second.commit()
    assert scan(third, "") == ["ab"]
    assert scan(second, "") == []
