"""Tells the kinds of report apart by their content."""

import re
from functools import cache
from pathlib import Path

from byway.core import jsontext
from byway.documents.reports import junit, plain, sarif
from byway.documents.reports.regions import Sources
from byway.documents.reports.report import Report


def read_reports(text: str, name: str, root: Path) -> list[Report]:
    locate = cache(Sources(root).relative)
    start = text.lstrip()[:100]
    if start.startswith("<") or name.lower().endswith(".xml"):
        return [junit.read(text, name, root)]
    # "[ERROR] ..." and "[1/3] ..." are text.
    if not (re.match(r'\{|\[\s*[\[\]{"]', start) or name.lower().endswith((".json", ".sarif"))):
        return [plain.read_lines(text, locate)]
    values = jsontext.load_all(text, name)
    first = values[0] if values else None
    if name.lower().endswith(".sarif") or (isinstance(first, dict) and "runs" in first):
        return sarif.read(first, name, root)
    return [plain.read_json(values, name, locate)]
