import pytest

from tests.inbox.delivery.test_notifications import receiver, sent, started  # noqa: F401


@pytest.mark.parametrize(
    ("script", "status", "heading"),
    [("echo rounded >> src/cart.py", 0, "Build finished"), ("exit 3", 1, "Build failed")],
)
def test_the_end_of_a_build_is_sent_once(do, note, sent, script, status, heading):  # noqa: F811
    do(note, script, expect=status)
    assert [body for _, body in sent()] == [f"{heading}: Round the total ({note})"]
