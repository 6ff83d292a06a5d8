"""Reads SARIF 2.1: results, their rules and places, and fixes as edits."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import msgspec
from msgspec.structs import replace

from byway.core.errors import InvalidInput
from byway.core.record import Edit
from byway.documents.reports import sarif_format as form
from byway.documents.reports.regions import Conventions, edit_for, is_as_quoted
from byway.documents.reports.report import Problem, Report, Severity, check_count, parsed_files
from byway.documents.reports.sources import Sources, is_absolute

_LEVELS: dict[str, Severity] = {"error": "error", "note": "info", "none": "info", "info": "info"}
_SCANNERS = ("bandit", "trivy", "grype", "gosec", "snyk", "osv", "checkov", "zizmor")
_SECRET_SCANNERS = "(git|better)leaks|trufflehog|secret|ggshield|gitguardian|nosey|kingfisher"
# SARIF requires a run to say how it counts columns, and these do not.
_COLUMN_KINDS = {"ruff": "unicodeCodePoints", "eslint": "utf16CodeUnits"}
_NO_EDIT = "The tool offers a fix, which could not be placed in the file with certainty."
_MAX_DEPTH = 100
_MOST_BASES = 10
_LONGEST_MESSAGE = 100_000


def read(data: Any, name: str, sources: Sources) -> list[Report]:
    try:
        log = msgspec.convert(_without_nulls(data), form.Log, strict=False)
        return [_Run(run, sources).report() for run in log.runs]
    except (msgspec.ValidationError, ValueError) as error:
        raise InvalidInput(
            f"{name} is not valid SARIF: {error}.", "Have the tool write SARIF 2.1.0."
        ) from None


def _without_nulls(value: Any, levels: int = _MAX_DEPTH) -> Any:
    """Some tools write null for what they leave out."""
    if not levels:
        raise ValueError(f"it is nested more than {_MAX_DEPTH} levels deep")
    if isinstance(value, dict):
        return {k: _without_nulls(v, levels - 1) for k, v in value.items() if v is not None}
    return [_without_nulls(v, levels - 1) for v in value] if isinstance(value, list) else value


class _Run:
    def __init__(self, run: form.Run, sources: Sources) -> None:
        self._run = run
        self._sources = sources
        self._tool = run.tool.driver.name
        components = (run.tool.driver, *run.tool.extensions)
        self._rules = {rule.id: rule for component in components for rule in component.rules}
        self._levels = {
            self._rule(override.descriptor).id: override.configuration.level
            for invocation in run.invocations
            for override in invocation.rule_configuration_overrides
        }

    def report(self) -> Report:
        results = list(filter(_stands, self._run.results or ()))
        check_count(len(results))
        finished = self._run.results is not None and all(map(_succeeded, self._run.invocations))
        problems = list(map(self._problem, results))
        # Where a package does not compile, golangci-lint reports that and runs no linter.
        finished = finished and all(problem.rule != "typecheck" for problem in problems)
        parsed, trouble = parsed_files(problems), "\n".join(self._warnings())

        def rules_out(identity: str, file: str) -> bool:
            named = rf"(?<![\w.-]){re.escape(file)}(?![\w-])"
            return parsed(file) and not (file and file in trouble and re.search(named, trouble))

        # The last part of the id names the one run, and the rest its series.
        details = self._run.automation_details
        category = details.id.rpartition("/")[0] or details.correlation_guid
        return Report(self._tool, problems, rules_out, finished, category)

    def _warnings(self) -> Iterator[str]:
        """These name the files that the tool skipped, or gave up on."""
        for invocation in self._run.invocations:
            for note in invocation.tool_execution_notifications:
                if note.level == "warning":
                    places = filter(None, (place.physical_location for place in note.locations))
                    yield note.message.text.replace("\\", "/")
                    yield from (self._path(place.artifact_location) for place in places)

    def _problem(self, result: form.Result) -> Problem:
        index = max(result.rule_index, result.rule.index)
        reference = replace(result.rule, id=result.rule_id or result.rule.id, index=index)
        rule = self._rule(reference)
        code = reference.id or rule.id
        written = self._message(result.message, rule)
        message = _readable(written, result.message)
        places = [place.physical_location for place in result.locations]
        place = next((place for place in places if place), form.PhysicalLocation())
        file, line = self._path(place.artifact_location), place.region.start_line
        security, severity = self._severity(result, rule)
        label = code.rpartition(".")[2] if len(code) > 30 else code
        # Several fixes are alternatives, and choosing one is a decision.
        is_sure = len(result.fixes) == 1 and is_as_quoted(self._sources, file, place.region)
        edits = self._edits(result.fixes[0]) if is_sure else []
        evidence = [rule.short_description.text, rule.help_uri]
        evidence += [_NO_EDIT] if result.fixes and not edits else []
        return Problem(
            identity=f"{code}:{file}:{written}",
            title=f"{label}: {message}" if label else message,
            message=message,
            kind="security" if security else "lint",
            severity=severity,
            file=file,
            line=line,
            code=self._sources.code(file, line),
            rule=code,
            evidence=[text for text in evidence if text],
            edits=edits,
        )

    def _rule(self, reference: form.RuleReference) -> form.Rule:
        """An id may add one part to its rule's, as in `CA5350/md5`."""
        for identifier in (reference.id, reference.id.rpartition("/")[0]):
            if identifier in self._rules:
                return self._rules[identifier]
        tool, extension = self._run.tool, reference.tool_component.index
        component = (
            tool.extensions[extension] if 0 <= extension < len(tool.extensions) else tool.driver
        )
        if not reference.id and 0 <= reference.index < len(component.rules):
            return component.rules[reference.index]
        return form.Rule(reference.id)

    def _message(self, message: form.Message, rule: form.Rule) -> str:
        shared = self._run.tool.driver.global_message_strings
        template = rule.message_strings.get(message.id) or shared.get(message.id)
        text = message.text or message.markdown or (template or rule.short_description).text
        arguments = {str(index): value for index, value in enumerate(message.arguments)}
        if text.count("{") * max(map(len, message.arguments), default=0) > _LONGEST_MESSAGE:
            return text
        filled = re.sub(r"\{(\d+)\}", lambda place: arguments.get(place[1], place[0]), text)
        return filled.strip() or rule.id or "A finding"

    def _severity(self, result: form.Result, rule: form.Rule) -> tuple[bool, Severity]:
        properties = rule.properties | result.properties
        tags = str(properties.get("tags", "")).lower()
        if re.search(_SECRET_SCANNERS, self._tool.lower()) or re.search("'secrets?'", tags):
            return True, "error"
        configured = self._levels.get(rule.id) or rule.default_configuration.level or "warning"
        level = result.level or (configured if result.kind == "fail" else "none")
        severity = _LEVELS.get(level.strip().lower(), "warning")
        try:
            rating = float(properties["security-severity"])
        except (KeyError, TypeError, ValueError, OverflowError):
            tagged = "security" in tags
            return tagged or self._tool.lower().startswith(_SCANNERS), severity
        return True, "error" if rating >= 7 else "warning" if rating >= 4 else "info"

    def _path(self, location: form.ArtifactLocation) -> str:
        if not location.uri and 0 <= location.index < len(self._run.artifacts):
            location = self._run.artifacts[location.index].location
        uris, base = [location.uri], location
        while len(uris) <= _MOST_BASES and base.uri_base_id in self._run.original_uri_base_ids:
            base = self._run.original_uri_base_ids[base.uri_base_id]
            uris.append(urljoin(base.uri, uris[-1]))
        # The outermost base may be a folder on another machine, where the project was checked out.
        paths = [self._local(uri) for uri in reversed(uris)]
        return next((path for path in paths if not is_absolute(path)), paths[-1])

    def _local(self, uri: str) -> str:
        """Read the same on every system, since the report may come from another."""
        if uri.startswith("file:"):
            return self._sources.relative(
                re.sub("^/(?=[A-Za-z]:)", "", unquote(urlsplit(uri).path))
            )
        return uri if "://" in uri else self._sources.relative(unquote(uri))

    def _edits(self, fix: form.Fix) -> list[Edit]:
        """All of a fix, or none of it."""
        known = _COLUMN_KINDS.get(self._tool.lower(), "")
        ways = Conventions(self._run.column_kind or known, is_exact=bool(known))
        edits = [
            edit_for(self._sources, self._path(change.artifact_location), change.replacements, ways)
            for change in fix.artifact_changes
        ]
        return [edit for edit in edits if edit] if all(edits) else []


def _stands(result: form.Result) -> bool:
    silenced = any(entry.status == "accepted" for entry in result.suppressions)
    failing = result.kind not in ("pass", "notApplicable", "informational")
    return failing and not silenced and result.baseline_state != "absent"


def _succeeded(invocation: form.Invocation) -> bool:
    notes = invocation.tool_execution_notifications + invocation.tool_configuration_notifications
    return invocation.execution_successful and all(note.level != "error" for note in notes)


def _readable(text: str, message: form.Message) -> str:
    """Without links to other locations. Tools that use no templates do not double their braces."""
    text = re.sub(r"\[([^][]*)\]\(\d+\)", r"\1", text)
    return re.sub(r"([{}])\1", r"\1", text) if message.arguments or message.id else text
