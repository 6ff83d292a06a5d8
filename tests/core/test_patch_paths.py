import pytest

from byway.core.patch_paths import named_in


@pytest.mark.parametrize(
    "preference", ["core.quotepath=on", "diff.mnemonicPrefix=true", "diff.noprefix=true"]
)
def test_an_item_is_found_by_the_files_in_a_patch_that_git_wrote(cli, repo, preference):
    names = ["café.py", "two words.py", "new é.py", "old.py", "moved é.py"]
    for name in ("café.py", "two words.py", "old.py"):
        repo.write(name, f"{name}\n")
    repo.commit()
    for name in names[:3]:
        repo.write(name, "changed\n")
    repo.git("mv", "old.py", "moved é.py")
    repo.git("add", "-A")
    patch = repo.git("-c", preference, "diff", "--cached") + "\n"
    repo.git("reset", "--hard")
    assert set(named_in(patch)) == set(names)
    cli.add(action={"patch": patch})
    assert len(cli("list", "--file", "café.py", "--json").json) == 1
