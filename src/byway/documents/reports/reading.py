"""Tells the kinds of report apart by their content."""

import math
import re
from pathlib import Path

from byway.core import jsontext
from byway.core.errors import InvalidInput
from byway.documents.reports import junit, linters, plain, sarif
from byway.documents.reports.report import Report
from byway.documents.reports.sources import Sources


def read_reports(text: str, name: str, root: Path, written_at: float = math.inf) -> list[Report]:
    sources = Sources(root, written_at)
    start, suffix = text.lstrip()[:200], Path(name).suffix.lower()
    # "<stdin>:1: ...", "[ERROR] ..." and "[1/3] ..." are text.
    if re.match(r"<(?![\w ]+>:)", start) or suffix == ".xml":
        return [junit.read(text, name, sources)]
    if not (re.match(r'\{|\[\s*[\[\]{"]', start) or suffix in (".json", ".sarif")):
        text = re.sub(r"\x1b\[[\d;]*m|\x1b\]8;;[^\a\x1b]*(?:\a|\x1b\\)", "", text)  # colours, links
        grouped = linters.read_lines(text, sources)
        return [grouped] if grouped else plain.read_lines(text, sources)
    values = jsontext.load_all(text, name)
    if not values:
        raise InvalidInput(f"{name} is empty.", "Run the tool again.")
    if suffix == ".sarif" or (isinstance(values[0], dict) and "runs" in values[0]):
        return [report for log in values for report in sarif.read(log, name, sources)]
    linted = [report for value in values if (report := linters.read_json(value, sources))]
    return linted if len(linted) == len(values) else [plain.read_json(values, name, sources)]
