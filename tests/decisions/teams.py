"""Records as adr-tools, MADR and log4brains lay them out."""

NYGARD = """\
# 7. Keep orders in SQLite

Date: 2024-01-02

## Status

Accepted

Amends [2. Storage](0002-storage.md)

## Context

Orders are few.

## Decision

Orders go in one SQLite file.
"""
BODY = """\
## Context and Problem Statement

Orders are few.

## Decision Drivers

* No server

## Decision Outcome

Orders go in one SQLite file.
"""
TITLE = "# Keep orders in SQLite\n\n"
LOG4BRAINS = """\
project:
  packages:
    - name: web
      adrFolder: "./web/why"
  # adrFolder: ./old
  adrFolder: ./why  # all of them
"""
# The settings file, the record's path, and its text.
LAYOUTS = {
    "adr-tools": ({".adr-dir": "notes/why\r\n"}, "notes/why/0007-orders.md", NYGARD),
    "madr": (
        {},
        "docs/decisions/0007-orders.md",
        f"---\nparent: Decisions\nnav_order: 7\nstatus: accepted\n---\n{TITLE}{BODY}",
    ),
    "madr without a status": ({}, "docs/decisions/0007-orders.md", TITLE + BODY),
    "madr 2": ({}, "docs/adr/0007-orders.md", f"{TITLE}* Status: accepted\n\n{BODY}"),
    "log4brains": (
        {".log4brains.yml": LOG4BRAINS},
        "why/20240102-orders.md",
        f"{TITLE}- Status: accepted <!-- optional -->\n- Tags: db\n\n{BODY}",
    ),
    "log4brains without a status": (
        {".log4brains.yml": LOG4BRAINS},
        "why/20240102-orders.md",
        f"{TITLE}- Tags: db\n\n## Decision\n\nOrders go in one SQLite file.\n",
    ),
    "by hand": (
        {},
        "docs/architecture/ADRs/ADR-007-orders.md",
        NYGARD.replace("7. ", "ADR-007: ").replace("## Status\n\n", "**Status:** "),
    ),
}


def lay_out(repo, name):
    settings, path, text = LAYOUTS[name]
    for file, content in {**settings, path: text}.items():
        repo.write(file, content)
    return path
