"""Reads SARIF 2.1: results, their rules and places, and fixes as edits."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

import msgspec

from byway.core.errors import InvalidInput
from byway.core.record import Edit
from byway.documents.reports import sarif_format as form
from byway.documents.reports.regions import Sources, edit_for
from byway.documents.reports.report import Problem, Report, Severity

_LEVELS: dict[str, Severity] = {"error": "error", "warning": "warning"}
_SCANNERS = ("bandit", "gitleaks", "trivy", "grype", "gosec", "snyk", "osv", "checkov", "zizmor")


def read(data: Any, name: str, root: Path) -> list[Report]:
    try:
        log = msgspec.convert(data, form.Log, strict=False)
    except msgspec.ValidationError as error:
        raise InvalidInput(
            f"{name} is not valid SARIF: {error}.", "Have the tool write SARIF 2.1.0."
        ) from None
    return [_Run(run, Sources(root)).report() for run in log.runs]


class _Run:
    def __init__(self, run: form.Run, sources: Sources) -> None:
        self._run = run
        self._sources = sources
        self._tool = run.tool.driver.name
        components = (run.tool.driver, *run.tool.extensions)
        self._rules = {rule.id: rule for component in components for rule in component.rules}

    def report(self) -> Report:
        problems = [self._problem(result) for result in self._run.results or () if _stands(result)]
        # A run that broke off, or lists no results at all, proves nothing gone.
        finished = self._run.results is not None and all(
            invocation.execution_successful for invocation in self._run.invocations
        )
        return Report(self._tool, problems, lambda identity: finished)

    def _problem(self, result: form.Result) -> Problem:
        rule = self._rule(result)
        message = _message(result.message, rule)
        places = [place.physical_location for place in result.locations]
        place = next((place for place in places if place), form.PhysicalLocation())
        file, line = self._path(place.artifact_location), place.region.start_line
        security, severity = self._severity(result, rule)
        label = rule.id.rpartition(".")[2] if len(rule.id) > 30 else rule.id
        return Problem(
            identity=f"{rule.id}:{file}:{message}",
            title=f"{label}: {message}" if label else message,
            message=message,
            kind="security" if security else "lint",
            severity=severity,
            file=file,
            line=line,
            code=self._sources.line(file, line),
            evidence=[text for text in (rule.short_description.text, rule.help_uri) if text],
            edits=self._edits(result.fixes[0]) if result.fixes else [],
        )

    def _rule(self, result: form.Result) -> form.Rule:
        identifier = result.rule_id or result.rule.id
        listed = self._run.tool.driver.rules
        if not identifier and 0 <= result.rule_index < len(listed):
            return listed[result.rule_index]
        return self._rules.get(identifier) or form.Rule(identifier)

    def _severity(self, result: form.Result, rule: form.Rule) -> tuple[bool, Severity]:
        properties = rule.properties | result.properties
        level = (result.level or rule.default_configuration.level or "warning").lower()
        severity = _LEVELS.get(level, "info")
        try:
            rating = float(properties["security-severity"])
        except (KeyError, TypeError, ValueError):
            tagged = "security" in str(properties.get("tags", "")).lower()
            return tagged or self._tool.lower().startswith(_SCANNERS), severity
        return True, "error" if rating >= 7 else "warning" if rating >= 4 else "info"

    def _path(self, location: form.ArtifactLocation) -> str:
        if not location.uri and 0 <= location.index < len(self._run.artifacts):
            location = self._run.artifacts[location.index].location
        base = self._run.original_uri_base_ids.get(location.uri_base_id)
        path = self._local(urljoin(base.uri, location.uri) if base else location.uri)
        # The base may be a folder on another machine, where the project was checked out.
        return self._local(location.uri) if os.path.isabs(path) else path

    def _local(self, uri: str) -> str:
        if uri.startswith("file:"):
            return self._sources.relative(url2pathname(urlsplit(uri).path))
        return uri if "://" in uri else self._sources.relative(url2pathname(uri))

    def _edits(self, fix: form.Fix) -> list[Edit]:
        """All of a fix, or none of it."""
        wide = self._run.column_kind == "utf16CodeUnits"
        edits = [
            edit_for(self._sources, self._path(change.artifact_location), change.replacements, wide)
            for change in fix.artifact_changes
        ]
        return [edit for edit in edits if edit] if all(edits) else []


def _stands(result: form.Result) -> bool:
    silenced = any(entry.status == "accepted" for entry in result.suppressions or ())
    failing = result.kind not in ("pass", "notApplicable", "informational")
    return failing and not silenced and result.baseline_state != "absent"


def _message(message: form.Message, rule: form.Rule) -> str:
    template = rule.message_strings.get(message.id, rule.short_description)
    text = message.text or message.markdown or template.text or rule.id or "A finding"
    arguments = {str(index): value for index, value in enumerate(message.arguments)}
    return re.sub(r"\{(\d+)\}", lambda place: arguments.get(place[1], place[0]), text).strip()
