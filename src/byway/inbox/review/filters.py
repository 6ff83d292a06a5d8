"""Makes a query of filters as people and models type them."""

from collections.abc import Iterable, Sequence

from byway.core import lifecycle
from byway.core.errors import Fault, InvalidInput, Refused
from byway.core.vocabulary import CATEGORIES, PRIORITIES, STATUSES, Word, choice
from byway.project.project import Project
from byway.project.relative_paths import relative_path
from byway.store.query import Query

Filter = str | Iterable[str] | None
_MOST_ROWS = 10**9
_MOST_TERMS = 200


def build_query(
    *,
    status: Filter = None,
    priority: Filter = None,
    type: Filter = None,
    agent: Filter = None,
    files: Sequence[str] = (),
    text: str = "",
    limit: int = 20,
    offset: int = 0,
) -> Query:
    """Filters are comma lists, in any case. A status may also be `all` or `open`."""
    faults = [
        Fault(name, f"must be between 0 and {_MOST_ROWS:,}")
        for name, value in (("limit", limit), ("offset", offset))
        if not 0 <= value <= _MOST_ROWS
    ]
    if len(text.split()) + len(split_list(agent)) > _MOST_TERMS:
        faults.append(Fault("search", f"has more than {_MOST_TERMS} words and agents"))
    groups = {"all": STATUSES, "open": lifecycle.OPEN}
    groups |= {"snoozed": ("deferred",), "done": ("completed",)}
    named = [word for part in split_list(status) for word in groups.get(part.lower(), (part,))]
    query = Query(
        statuses=_choices("status", named, STATUSES, faults) or ("pending",),
        priorities=_choices("priority", split_list(priority), PRIORITIES, faults) or PRIORITIES,
        types=_choices("type", split_list(type), CATEGORIES, faults),
        agents=tuple(split_list(agent)),
        files=tuple(files),
        text=text,
        limit=limit,
        offset=offset,
    )
    if faults:
        raise InvalidInput("The filter is not valid.", "Correct it and try again.", faults)
    return query


def split_list(given: Filter) -> list[str]:
    values = [given] if isinstance(given, str) else given or ()
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def paths_from(project: Project, given: Filter) -> list[str]:
    """A file filter, from the root. Each value counts whole too, as a name may hold a comma."""
    values = [given] if isinstance(given, str) else list(given or ())
    return list({relative_path(project, p): None for p in (*values, *split_list(values)) if p})


def within_diff(project: Project, query: Query) -> Query:
    """Narrowed to the files that are staged, unstaged or untracked."""
    from byway.project.git import uncommitted

    if not project.in_git:
        raise Refused(
            f"{project.root} is not in a git repository, so it has no diff.",
            "Name the files with --file.",
        )
    chosen = tuple(f"{path.rstrip('/')}/" for path in query.files) or ""
    files = tuple(path for path in uncommitted(project.root) if f"{path}/".startswith(chosen))
    # With no files the query would match everything.
    return query._replace(files=files) if files else query._replace(priorities=())


def _choices(
    field: str, words: list[str], options: tuple[Word, ...], faults: list[Fault]
) -> tuple[Word, ...]:
    chosen = []
    for word in words:
        try:
            chosen.append(choice(word, options))
        except ValueError as error:
            faults.append(Fault(field, str(error)))
    return tuple(dict.fromkeys(chosen))
