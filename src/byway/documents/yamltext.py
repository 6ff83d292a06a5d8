"""The one reader of YAML. It refuses what would take long, or much memory, to load or to print."""

from typing import Any

MAX_DEPTH = 50
MAX_VALUES = 100_000


class InvalidYaml(ValueError):
    """`line` counts from 1."""

    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.problem = problem
        self.line = line


def load(text: str, *, literal: bool = False) -> Any:
    """The text's one document, or None. See `load_all`."""
    first, *others = load_all(text, literal=literal) or [None]
    if any(others):
        raise InvalidYaml("a `---` line divides it into several documents")
    return first


def load_all(text: str, *, literal: bool = False) -> list[Any]:
    """With `literal`, every value stays text as it was typed, and a repeated key is refused."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    yaml = YAML(typ="base" if literal else "safe", pure=True)
    yaml.allow_duplicate_keys = not literal
    yaml.composer.warn_double_anchors = False  # the warning would print the text raw
    try:
        if "*" in text or sum(map(text.count, "[{")) > MAX_DEPTH:
            _measure(YAML(typ="base", pure=True).parse(text))
        return list(yaml.load_all(text))
    except InvalidYaml:
        raise
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it is not YAML"
        raise InvalidYaml(problem, mark.line + 1 if mark else 1) from None
    except RecursionError:
        raise InvalidYaml("it is nested too deeply") from None
    except Exception as error:
        # ruamel lets built-in errors out, as for 2026-02-30, `!!bool maybe`, `%YAML 1.9`.
        raise InvalidYaml(f"a value cannot be read ({error})") from None


def _measure(events: Any) -> None:
    """Counts values with aliases written out, since a few lines of them can stand for gigabytes."""
    from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent, ScalarEvent

    sizes: dict[str, int] = {}
    unclosed: list[tuple[str, int]] = []
    count = 0
    for event in events:
        if isinstance(event, AliasEvent):
            count += sizes.get(event.anchor, 1)
        elif isinstance(event, ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
            count += sizes[event.anchor]
        elif isinstance(event, CollectionStartEvent):
            unclosed.append((event.anchor, count))
            count += 1
            sizes[event.anchor] = MAX_VALUES  # an alias to it from within has no end
        elif isinstance(event, CollectionEndEvent):
            anchor, before = unclosed.pop()
            sizes[anchor] = count - before
        if len(unclosed) > MAX_DEPTH:
            raise InvalidYaml("it is nested too deeply", event.start_mark.line + 1)
        if count > MAX_VALUES:
            problem = f"with each alias written out it has over {MAX_VALUES:,} values"
            raise InvalidYaml(problem, event.start_mark.line + 1)
