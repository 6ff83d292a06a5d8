"""Memory and analytics on PostgreSQL, with private items kept beside it."""

import pytest

RETRY = "upload_chunk gives up after one dropped connection. Retry with backoff."


@pytest.mark.slow
@pytest.mark.parametrize("private", [False, True])
def test_memory_works_on_a_team_store(team_url, cli, private):
    def add(title, **fields):
        return cli.add(title, description=RETRY, metadata={"private": private}, **fields)

    original = add("Retry failed uploads")["suggestion_id"]
    cli("reject", original, "--reason", "No.")
    assert add("Retry failed uploads")["outcome"] == "suppressed"
    reworded = add("Add retries to uploadChunk", snooze_key="retry")
    assert [(s["suggestion_id"], s["reason"]) for s in reworded["similar"]] == [(original, "No.")]
    for _ in range(3):
        cli("snooze", reworded["suggestion_id"])
    assert add("Retry the upload", snooze_key="retry")["outcome"] == "suppressed"
    assert cli.show(original)["memory"]["standings"][0]["rejected"] == 1
    report = cli("analytics", "--days", 1, "--json").json
    assert (report["filed"], report["acceptance"]["rate"], report["repeats"]["absorbed"]) == (
        2,
        0,
        2,
    )
