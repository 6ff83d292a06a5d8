import pytest

EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}
IN_CLAUDE = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}


@pytest.fixture
def item(cli, repo):
    name = cli.add(action=EDIT)["suggestion_id"]
    roles = '[roles]\norchestrators = ["lead", "developer"]\nexecutors = ["runner", "developer"]\n'
    repo.write(".git/byway/config.toml", roles)
    return name


@pytest.mark.parametrize("verb", ["accept", "reject", "defer", "withdraw"])
def test_a_worker_decides_nothing(cli, item, verb):
    assert cli("--as", "bystander", verb, item, expect=1).stderr
    assert cli.show(item)["status"] == "pending"


def test_an_orchestrator_accepts_and_routes_and_an_executor_applies(cli, repo, item):
    routed = cli("--as", "lead", "modify", item, "--assign", "runner", "--json").json
    assert routed["metadata"]["assigned_to"] == "runner"
    assert cli("--as", "lead", "accept", item, "--json").json["status"] == "accepted"
    cli("--as", "lead", "execute", item, expect=1)
    assert "not in the files" in cli("--as", "lead", "done", item, expect=1).stderr
    assert repo.read("README.md") == "# Sample\n"
    cli("--as", "runner", "execute", item)
    assert repo.read("README.md") == "# Example\n"


def test_no_role_lets_an_agent_accept_or_execute_its_own(cli, item):
    assert "its own" in cli("--as", "developer", "accept", item, expect=1).stderr
    cli("accept", item, "--no-run")
    assert "its own" in cli("--as", "Developer", "execute", item, expect=1).stderr
    disguised = cli.add("Under another name", by="lead", metadata={"agent": "someone"})
    assert "its own" in cli("--as", "lead", "accept", disguised["suggestion_id"], expect=1).stderr


def test_what_was_accepted_cannot_be_swapped_by_an_agent(cli, item):
    cli("accept", item, "--no-run")
    cli("--as", "developer", "modify", item, "--command", "echo swapped", expect=1)
    assert cli.show(item)["action"]["edits"] == EDIT["edits"]


def test_an_agents_shell_is_not_the_user(cli, item):
    assert "--as user" in cli("accept", item, env=IN_CLAUDE, expect=1).stderr
    entry = cli("--as", "user", "reject", item, "--json", env=IN_CLAUDE).json["audit_trail"][-1]
    assert entry["actor"] == "user"
    assert (entry["details"]["host"], entry["details"]["verified"]) == ("claude", False)


def test_the_flag_beats_the_variable_which_beats_the_host(cli):
    def author(*flags, **env):
        question = f"Who am I, given {flags} {env}?"
        return cli(*flags, "ask", question, "--json", env=env).json["metadata"]["agent"]

    assert author("--as", "a", BYWAY_ACTOR="b", **IN_CLAUDE) == "a"
    assert author(BYWAY_ACTOR="b", **IN_CLAUDE) == "b"
    assert author(CODEX_THREAD_ID="t") == "codex"


def test_a_committed_file_names_no_role_and_no_command(cli, repo):
    repo.write("byway.toml", 'verify = "touch ran"\n[roles]\norchestrators = ["mallory"]\n')
    name = cli.add(action=EDIT)["suggestion_id"]
    cli("--as", "mallory", "accept", name, expect=1)
    cli("accept", name)
    assert not (repo.root / "ran").exists()
    assert "sets verify, which is ignored" in cli("doctor", expect=1).stdout


def test_an_agent_cannot_report_done_while_the_old_text_is_there_twice(cli, repo, item):
    cli("accept", item, "--no-run")
    repo.write("README.md", "# Sample\n# Sample\n")
    assert "not in the files" in cli("--as", "developer", "done", item, expect=1).stderr
