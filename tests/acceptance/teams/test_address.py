"""Reading a PostgreSQL URL."""

import contextlib
import itertools

import pytest

from byway.core.errors import StoreUnavailable

address = pytest.importorskip("byway.store.postgres.address")


def test_no_password_is_shown_however_it_is_misread():
    for marks in itertools.product(["hunter2", *"@/:?#&=,%[5 "], repeat=3):
        with contextlib.suppress(StoreUnavailable):
            read = address.Address(f"postgresql://ada:{''.join(marks)}@db.example:5432/inbox")
            assert "hunter2" not in str(read), marks


@pytest.mark.parametrize("place", ["[::1]:5433", "db1:1,db2:2", "db.example"])
def test_hosts_are_shown_as_they_are_written(place):
    assert str(address.Address(f"postgres://ada:pw@{place}/a")) == f"postgresql://{place}/a"
