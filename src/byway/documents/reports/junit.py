"""Reads JUnit XML: one problem for each test that failed."""

import io
import os
import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from byway.core.errors import InvalidInput
from byway.core.redaction import redacted_name
from byway.documents.reports.report import Problem, Report, check_count
from byway.documents.reports.sources import Sources

_TRACE_LINES = 25
_MAX_DEPTH = 100
_FAILURES = ("failure", "error")
# The text is already decoded, whatever encoding it declares. Runners leave colour codes and other
# controls in, which XML forbids.
_NOT_XML = re.compile(
    r"^\s*<\?xml[^>]*\?>|(?:\x1b|&#27;|&#x1[bB];)\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\uffff]"
    r"|&#(?:x0*(?:[0-8bBcCeEfF]|1[0-9a-fA-F])|0*(?:[0-8]|1[124-9]|2\d|3[01]));"
)


def read(text: str, name: str, sources: Sources) -> Report:
    cases = list(_cases(_parse(text, name)))
    # A retry repeats a case. Its namesake in another suite or on another line is another test.
    failed = {
        (suite.get("name"), _identity(case), case.get("line")): (suite, case, failure)
        for suite, case in cases
        for failure in [child for child in case if child.tag in _FAILURES][:1]
    }
    check_count(len(failed))
    skipped = {_identity(case) for _, case in cases if _was_skipped(case)}
    ran = [case for suite, case in cases if _really_ran(suite, case)]
    groups = {case.get("classname", "") for case in ran}
    functions = {_identity(case).partition("[")[0] for case in ran}
    listed = {_identity(case) for _, case in cases} | {_identity(suite) for suite, _ in cases}

    def rules_out(identity: str, file: str) -> bool:
        """A run of some tests says nothing about the others."""
        group, _, test = identity.partition("::")
        if identity in listed:
            return identity not in skipped
        if not group:  # pytest names a module that failed to load this way
            return any(f"{found}.".startswith(f"{test}.") for found in groups)
        if group not in groups or test == group:
            return group in groups
        if "[" in test and identity.partition("[")[0] in functions:
            return True  # one of a test's cases was dropped
        # A test that is still in its file was left out of this run, as by `pytest -k` or `-x`.
        name = test.partition("[")[0].rpartition(" > ")[2]
        return not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sources.text(file).content)

    problems = [_problem(*each, sources) for each in failed.values()]
    suites = Counter(identity for _, identity in {(s.get("name"), _identity(c)) for s, c in cases})
    for (suite_name, identity, _), problem in zip(failed, problems, strict=True):
        if suites[identity] > 1:
            problem.code = suite_name or ""
    return Report("tests", problems, rules_out)


def _parse(text: str, name: str) -> Element:
    depth, stream = 0, io.StringIO(_NOT_XML.sub("", text))
    try:
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            element.tag = element.tag.rpartition("}")[2].lower()
            depth += 1 if event == "start" else -1
            if depth > _MAX_DEPTH:
                raise ParseError(f"it is nested more than {_MAX_DEPTH} levels deep")
    except (ParseError, DefusedXmlException) as error:
        raise InvalidInput(
            f"{name} is not valid JUnit XML: {error}.", "Check that the test run finished."
        ) from None
    tree: Element = element  # the last to end
    if tree.tag not in ("testsuites", "testsuite"):
        raise InvalidInput(
            f"{name} is XML but not JUnit: it starts with <{tree.tag}>.",
            "Give JUnit XML, SARIF, or plain failures.",
        )
    return tree


def _cases(suite: Element) -> Iterator[tuple[Element, Element]]:
    """Each test with its suite. A suite that failed outside any test counts as one itself."""
    if any(child.tag in _FAILURES for child in suite) and suite.tag.startswith("testsuite"):
        yield suite, suite
    for child in suite:
        if child.tag == "testcase":
            yield suite, child
        yield from _cases(child)


def _was_skipped(case: Element) -> bool:
    return case.find("skipped") is not None or case.get("status") in ("notrun", "disabled")


def _really_ran(suite: Element, case: Element) -> bool:
    """A file that fails to load, or a class to set up, is reported as one failing test."""
    if _was_skipped(case) or case.find("error") is not None:
        return False
    stand_ins = ("", "TestMain", "initializationError", case.get("classname"), suite.get("name"))
    return case.find("failure") is None or case.get("name", "") not in stand_ins


def _identity(case: Element) -> str:
    """Redacted, as it is stored: a test's name can hold the values that it was run with."""
    return redacted_name(f"{case.get('classname', '')}::{case.get('name', '')}")


def _problem(suite: Element, case: Element, failure: Element, sources: Sources) -> Problem:
    trace = (failure.text or "").strip()
    summary = (failure.get("message") or trace or failure.tag).strip()
    named = case.get("file") or failure.get("file") or suite.get("file", "")
    file = sources.relative(named) or _likely_file(suite, case, sources)
    lines = re.findall(rf"{re.escape(os.path.basename(file))}:(\d{{1,9}})", trace) if file else []
    lines += re.findall(r"^\d{1,9}$", failure.get("line") or case.get("line", ""))
    return Problem(
        identity=_identity(case),
        title=f"Fix the failing test {case.get('name', '')}",
        message=f"{_identity(case).removeprefix('::')}: {summary}",
        kind="test",
        file=file,
        line=int(lines[0]) if lines else 0,
        evidence=["\n".join(trace.splitlines()[-_TRACE_LINES:])] if trace else [],
    )


def _likely_file(suite: Element, case: Element, sources: Sources) -> str:
    """`tests.test_cart.TestTotals` is in tests/test_cart.py. Others name a suite after its file."""
    parts = (case.get("classname") or case.get("name", "")).split(".")[:20]
    paths = ["/".join(parts[:count]) + ".py" for count in range(len(parts), 0, -1)]
    paths += [suite.get("name", ""), case.get("classname", "")]
    return next((sources.relative(path) for path in paths if sources.has(path)), "")
