"""Reads JUnit XML: one problem for each test that failed."""

import os
import re
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from byway.core.errors import InvalidInput
from byway.documents.reports.regions import Sources
from byway.documents.reports.report import Problem, Report

_TRACE_LINES = 25


def read(text: str, name: str, root: Path) -> Report:
    sources = Sources(root)
    cases = list(_parse(text, name).iter("testcase"))
    problems = {}
    for case in cases:
        failure = next((child for child in case if child.tag in ("failure", "error")), None)
        if failure is not None:
            problems[_identity(case)] = _problem(case, failure, sources)
    skipped = {_identity(case) for case in cases if case.find("skipped") is not None}
    groups = {case.get("classname", "") for case in cases}
    ran = {_identity(case) for case in cases}

    def rules_out(identity: str) -> bool:
        """A run of some tests says nothing about the other classes and modules."""
        group, _, test = identity.partition("::")
        if not group:  # pytest names a module that failed to load this way
            return identity in ran or any(f"{found}.".startswith(f"{test}.") for found in groups)
        return identity not in skipped and group in groups

    return Report("tests", list(problems.values()), rules_out)


def _parse(text: str, name: str) -> Element:
    # The text is already decoded, whatever encoding it declares. Runners leave colour codes in.
    text = re.sub(r"^\s*<\?xml[^>]*\?>|\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f]", "", text)
    try:
        tree: Element = ElementTree.fromstring(text)
    except (ParseError, DefusedXmlException) as error:
        raise InvalidInput(
            f"{name} is not valid JUnit XML: {error}.", "Check that the test run finished."
        ) from None
    for element in tree.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if tree.tag not in ("testsuites", "testsuite"):
        raise InvalidInput(
            f"{name} is XML but not JUnit: it starts with <{tree.tag}>.",
            "Give JUnit XML, SARIF, or plain failures.",
        )
    return tree


def _identity(case: Element) -> str:
    return f"{case.get('classname', '')}::{case.get('name', '')}"


def _problem(case: Element, failure: Element, sources: Sources) -> Problem:
    trace = (failure.text or "").strip()
    summary = (failure.get("message") or trace or failure.tag).strip()
    file = sources.relative(case.get("file", "")) or _module_file(case, sources)
    lines = re.findall(rf"{re.escape(os.path.basename(file))}:(\d{{1,9}})", trace) if file else []
    return Problem(
        identity=_identity(case),
        title=f"Fix the failing test {case.get('name', '')}",
        message=f"{_identity(case).removeprefix('::')}: {summary}",
        kind="test",
        file=file,
        line=int(lines[0]) if lines else 0,
        evidence=["\n".join(trace.splitlines()[-_TRACE_LINES:])] if trace else [],
    )


def _module_file(case: Element, sources: Sources) -> str:
    """`tests.test_cart.TestTotals` is in tests/test_cart.py."""
    parts = (case.get("classname") or case.get("name", "")).split(".")[:20]
    modules = ("/".join(parts[:count]) + ".py" for count in range(len(parts), 0, -1))
    return next((path for path in modules if sources.data(path) is not None), "")
