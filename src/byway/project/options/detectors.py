"""Settings for `byway check` and `byway scan`."""

from byway.project.option import Option

IGNORE_FILES: Option[list[str]] = Option(
    "check.ignore_files", [], "Report nothing in these files (.gitignore syntax).", shared=True
)
IGNORE_PATHS: Option[list[str]] = Option(
    "check.ignore_paths", [], "Never report these paths or names (.gitignore syntax).", shared=True
)
IGNORE_CODES: Option[list[str]] = Option(
    "check.ignore_codes", [], "Never report these kinds of finding.", shared=True
)
STALE_DAYS = Option(
    "check.stale_days", 90, "Note an instruction file untouched for this many days.", shared=True
)
STALE_COMMITS = Option(
    "check.stale_commits",
    200,
    "Note an instruction file untouched for this many commits.",
    shared=True,
)
DISABLED: Option[list[str]] = Option("scan.disabled", [], "Detectors not to run.", shared=True)
FILE_INFO = Option("scan.file_info", False, "File the info notes of `check` too.", shared=True)
OVERLAP = Option(
    "scan.overlap", 0.7, "Suggest merging patterns that share this much of their text.", shared=True
)
HOTSPOT_COMMITS = Option(
    "scan.hotspot_commits", 10, "The fewest recent commits that make a hotspot.", shared=True
)
DORMANT_DAYS = Option(
    "scan.dormant_days", 365, "Code unchanged for this many days is dormant.", shared=True
)
DAILY = Option("scan.daily", False, "Let the hook start a background scan, at most once a day.")
