"""The parts of SARIF 2.1 that Byway reads."""

from typing import Any

from msgspec import Struct, field


class _Part(Struct, rename="camel"):
    pass


class Message(_Part):
    text: str = ""
    markdown: str = ""
    id: str = ""
    arguments: list[str] = []


class Content(_Part):
    text: str | None = None
    binary: str | None = None


class Region(_Part):
    start_line: int = 0
    start_column: int = 1
    end_line: int = 0
    end_column: int = 0
    char_offset: int = -1
    char_length: int = 0
    byte_offset: int = -1
    byte_length: int = 0
    snippet: Content | None = None


class ArtifactLocation(_Part):
    uri: str = ""
    uri_base_id: str = ""
    index: int = -1


class Artifact(_Part):
    location: ArtifactLocation = field(default_factory=ArtifactLocation)


class PhysicalLocation(_Part):
    artifact_location: ArtifactLocation = field(default_factory=ArtifactLocation)
    region: Region = field(default_factory=Region)


class Location(_Part):
    physical_location: PhysicalLocation | None = None


class Replacement(_Part):
    deleted_region: Region
    inserted_content: Content | None = None


class ArtifactChange(_Part):
    artifact_location: ArtifactLocation
    replacements: list[Replacement]


class Fix(_Part):
    artifact_changes: list[ArtifactChange] = []


class Configuration(_Part):
    level: str = ""


class Rule(_Part):
    id: str = ""
    short_description: Message = field(default_factory=Message)
    help_uri: str = ""
    message_strings: dict[str, Message] = {}
    default_configuration: Configuration = field(default_factory=Configuration)
    properties: dict[str, Any] = {}


class ComponentReference(_Part):
    index: int = -1


class RuleReference(_Part):
    id: str = ""
    index: int = -1
    tool_component: ComponentReference = field(default_factory=ComponentReference)


class Suppression(_Part):
    status: str = "accepted"


class Result(_Part):
    message: Message = field(default_factory=Message)
    rule_id: str = ""
    rule_index: int = -1
    rule: RuleReference = field(default_factory=RuleReference)
    kind: str = "fail"
    level: str = ""
    baseline_state: str = ""
    locations: list[Location] = []
    fixes: list[Fix] = []
    suppressions: list[Suppression] = []
    properties: dict[str, Any] = {}


class Component(_Part):
    name: str = "sarif"
    rules: list[Rule] = []
    global_message_strings: dict[str, Message] = {}


class Tool(_Part):
    driver: Component = field(default_factory=Component)
    extensions: list[Component] = []


class Override(_Part):
    descriptor: RuleReference = field(default_factory=RuleReference)
    configuration: Configuration = field(default_factory=Configuration)


class Notification(_Part):
    level: str = "warning"
    message: Message = field(default_factory=Message)
    locations: list[Location] = []


class Invocation(_Part):
    execution_successful: bool = True
    rule_configuration_overrides: list[Override] = []
    tool_execution_notifications: list[Notification] = []
    tool_configuration_notifications: list[Notification] = []


class AutomationDetails(_Part):
    id: str = ""
    correlation_guid: str = ""


class Run(_Part):
    automation_details: AutomationDetails = field(default_factory=AutomationDetails)
    tool: Tool = field(default_factory=Tool)
    results: list[Result] | None = None
    artifacts: list[Artifact] = []
    invocations: list[Invocation] = []
    original_uri_base_ids: dict[str, ArtifactLocation] = {}
    column_kind: str = ""


class Log(_Part):
    runs: list[Run]
