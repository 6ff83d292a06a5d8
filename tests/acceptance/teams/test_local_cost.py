"""Someone who works alone pays nothing for teams."""

import os
import re

import pytest

TEAM_MODULES = (
    r"psycopg|byway\.store\.(postgres|split|merged|catalogue|transfer)|team|claims|socket"
)


@pytest.mark.parametrize("arguments", [["ask", "Which cache?"], ["list"]])
def test_filing_and_listing_on_sqlite_load_nothing_of_teams(cli, arguments):
    cli.add()
    process = cli.start(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    lines = process.communicate()[1].splitlines()
    loaded = [line.rpartition("|")[2].strip() for line in lines if line.startswith("import time")]
    assert process.returncode == 0 and "byway.store.sqlite.driver" in loaded
    assert [name for name in loaded if re.search(TEAM_MODULES, name)] == []
