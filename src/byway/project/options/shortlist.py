"""What `byway suggest` reads, and how long `byway do` may build."""

from byway.project.option import Option

BUDGET = Option(
    "shortlist.budget_chars", 120_000, "The most project text in one prompt; 2,000 at least."
)
EXCLUDE: Option[list[str]] = Option(
    "shortlist.exclude", [], "Files never sent to a model, in .gitignore syntax.", shared=True
)
AGENT_MEMORY = Option(
    "shortlist.agent_memory", True, "Read the notes that Claude Code keeps on this project."
)
WORKSPACE = Option("shortlist.workspace", "", "The folder whose children are projects.")
BUILD_TIMEOUT = Option(
    "shortlist.build_timeout_seconds", 1800.0, "How long the agent of `byway do` may work."
)
