"""The suggestion record. This one definition drives typing, validation and the JSON Schema.

Records are plain dictionaries, so fields that Byway does not know survive at every level.
"""

from typing import Annotated, Any, Literal, NotRequired, Required, TypedDict

from byway.core.shapes import Limits
from byway.core.vocabulary import ActionType, Area, Complexity, Risk, Trigger
from byway.core.vocabulary import Category as Category
from byway.core.vocabulary import Outcome as Outcome
from byway.core.vocabulary import Priority as Priority
from byway.core.vocabulary import Status as Status

Timestamp = Annotated[str, Limits(format="date-time")]
Title = Annotated[str, Limits(5, 100)]
Description = Annotated[str, Limits(10, 1000)]
Name = Annotated[str, Limits(1, 200)]
Key = Annotated[str, Limits(1, 500)]
Count = Annotated[int, Limits(0)]


class Context(TypedDict, total=False):
    """What prompted a suggestion, and what it touches."""

    trigger: Trigger
    source_analysis_id: str
    source_track_id: str
    related_files: list[str]
    related_suggestions: list[str]
    prerequisites: list[str]


class Edit(TypedDict):
    """Replace the one place where `old` occurs with `new`."""

    file_path: NotRequired[str]
    old: str
    new: str


class Action(TypedDict, total=False):
    """What accepting does. `edits`, `patch` or `content` make a file change concrete."""

    type: ActionType
    command: str
    file_path: str
    edits: list[Edit]
    patch: str
    content: str
    agent: str
    workflow: str
    task_template: dict[str, Any]
    question: str
    options: list[str]
    assumption: str
    auto_executable: bool
    reversible: bool
    estimated_duration_minutes: Annotated[int, Limits(1)]


class Impact(TypedDict, total=False):
    """How much a suggestion matters, and how sure its author is."""

    areas_affected: list[Area]
    files_affected: Count
    breaking_change: bool
    risk_level: Risk
    confidence: Annotated[float, Limits(0, 1)]
    value_score: Annotated[float, Limits(0, 100)]


class Effort(TypedDict, total=False):
    """What the work takes."""

    complexity: Complexity
    time_estimate: Literal["minutes", "hours", "day", "days", "week", "weeks"]
    skills_required: list[str]
    agents_recommended: list[str]


class Alternative(TypedDict, total=False):
    """Another way to reach the same end."""

    description: Required[str]
    pros: list[str]
    cons: list[str]


class Rationale(TypedDict, total=False):
    """The case for a suggestion."""

    why: str
    benefits: list[str]
    risks_of_inaction: list[str]
    evidence: list[str]
    alternatives: list[Alternative]


class UserResponse(TypedDict, total=False):
    """The latest decision. `notes` holds a rejection's reason."""

    action_taken: Literal["accepted", "rejected", "deferred", "modified", "answered"]
    responded_at: Timestamp
    responded_by: str
    notes: str
    defer_until: Timestamp
    modified_action: dict[str, Any]
    answer: str
    assumption_held: bool


Destination = Literal["commit", "branch", "pull-request", "issue"]


class Published(TypedDict, total=False):
    """Where a run put the item. A new branch begins at `start`, and holds these `items`."""

    to: Destination
    items: list[str]
    branch: str
    start: str
    commit: str
    pushed: bool
    url: str


class Build(TypedDict, total=False):
    """A run in which an `agent` works on `branch`, or which `lands` that branch on `base`.

    `action_digest` names the action that it made, or else the one that it started from.
    `start` is the commit of the detached worktree that it was built from, in place of `base`.
    """

    branch: str
    base: str
    start: str
    agent: str
    lands: bool
    step: Literal["waiting", "starting", "working", "checking", "landing"]
    returns_to: Literal["pending", "accepted"]
    action_digest: str
    commit: str
    summary: str
    files: list[str]
    left_on_branch: list[str]
    verify: str
    passed: bool


class Execution(TypedDict, total=False):
    """One run of the action, with its output so far. Without a start, work reported as done."""

    started_at: Timestamp
    started_by: str
    worktree: str
    stopped_by: str
    completed_at: Timestamp
    completed_by: str
    duration_ms: Count
    result: Literal["success", "partial", "failed", "cancelled"]
    output: str
    artifacts_created: list[str]
    files_changed: list[str]
    published: Published
    build: Build
    error: str


class Display(TypedDict, total=False):
    """Hints for whoever draws the card."""

    icon: str
    color: str
    category_label: str
    action_button_text: str
    show_in_dashboard: bool


class Saving(TypedDict):
    """An estimated saving, with the arithmetic behind it."""

    amount: float
    unit: str
    arithmetic: str


class Anchor(TypedDict, total=False):
    """The checkout at filing. `files` has git's id for the content of each that existed then.

    `in_git` gives such an id with LF line endings. `inodes` and `beside`, the files that were like
    these already, tell a move from a copy. When it was closed, `fixed_in_files` says that they had
    changed, and `line_removed` that they lacked the line which a report had flagged.
    """

    branch: str
    commit: str
    files: dict[str, str]
    in_git: dict[str, str]
    inodes: list[int]
    beside: list[str]
    former_paths: dict[str, list[str]]
    keep_open: bool
    fixed_in_files: bool
    line_removed: bool


class RevisionRequest(TypedDict):
    """What a reviewer wants changed. While it is there, the item waits for its author."""

    text: str
    requested_by: str
    requested_at: Timestamp


class Metadata(TypedDict, total=False):
    """Who filed a suggestion and where. `agent` is its author."""

    agent: Name
    filed_by: str
    assigned_to: Name
    ranked_by: str
    host: str
    session_id: str
    subagent_id: str
    worktree: str
    branch: str
    version: Count
    revision_request: RevisionRequest
    project_id: str
    generator_version: str
    tags: list[str]
    batch_id: str
    position_in_batch: Annotated[int, Limits(1)]
    priority_score: float
    shown_at: Timestamp
    sightings: Count
    what_changed: str
    stale: str
    muted: str
    anchor: Anchor
    private: bool
    shared_by: str
    atom: str
    detector: Name
    kind: str
    severity: Literal["error", "warning", "info"]
    finding_keys: list[Key]
    found_in: list[str]
    findings_in: dict[str, list[str]]
    estimated_saving: Saving


class AuditEntry(TypedDict):
    """One change to a suggestion."""

    timestamp: Timestamp
    action: str
    actor: str
    details: dict[str, Any]


class Draft(TypedDict, total=False):
    """A suggestion as its author files it. `revises` names an open item, to replace its content."""

    title: Required[Title]
    description: Required[Description]
    type: Category
    revises: Name
    snooze_key: Key
    expires_at: Timestamp
    context: Context
    action: Action
    impact: Impact
    effort: Effort
    rationale: Rationale
    display: Display
    metadata: Metadata


class Suggestion(TypedDict):
    """A suggestion as Byway stores and reports it."""

    suggestion_id: Annotated[str, Limits(high=100, pattern="^sug-[A-Za-z0-9_-]+$")]
    type: Category
    title: Title
    description: Description
    priority: Priority
    status: Status
    score: float
    quiet: NotRequired[str]
    holder: NotRequired[str]
    created_at: Timestamp
    updated_at: Timestamp
    expires_at: NotRequired[Timestamp]
    snooze_key: NotRequired[Key]
    context: Context
    action: Action
    impact: Impact
    effort: Effort
    metadata: Metadata
    rationale: NotRequired[Rationale]
    display: NotRequired[Display]
    user_response: NotRequired[UserResponse]
    execution: NotRequired[Execution]
    earlier_runs: NotRequired[list[Execution]]
    audit_trail: NotRequired[list[AuditEntry]]


class ProjectLabel(TypedDict):
    name: str
    root: str


class Labelled(Suggestion):
    """In a list of several projects, each item names its own."""

    project: NotRequired[ProjectLabel]


class Similar(TypedDict):
    """An earlier item or decision that resembles a new filing."""

    suggestion_id: str
    title: str
    status: str
    reason: str | None


class Filed(Suggestion):
    """The reply to a filing."""

    outcome: Outcome
    similar: list[Similar]
