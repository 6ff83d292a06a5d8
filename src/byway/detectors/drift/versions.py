"""Whether a stated version fits a range in npm's, Poetry's or PEP 440's notation."""

import re

Version = tuple[int, ...]

_BOUND = re.compile(r"(\^|~=|~|===?|=|>=|<=|>|<|!=)?\s*v?(\d+(?:\.\d+)*)[\w.*+-]*")
_NO_LIMIT: Version = (10**9,)


def parse(text: str) -> Version:
    return tuple(int(part) for part in re.findall(r"\d{1,9}", text))


def fits(stated: Version, or_later: bool, allows: str) -> bool | None:
    """None when the range says nothing, as `workspace:*` does. Patch numbers are not compared."""
    if not re.match(r"[\s^~<>=v]*\d", allows):
        return None
    low = stated[:2]
    high = _next(low, len(low))
    for alternative in allows.split("||"):
        floor, ceiling = _bounds(alternative)
        if _padded(low) < ceiling and (
            floor < _padded(high) or (or_later and ceiling != _NO_LIMIT)
        ):
            return True
    return False


def agree(one: Version, other: Version) -> bool:
    """`18` agrees with `18.2`."""
    length = min(len(one), len(other), 2)
    return one[:length] == other[:length]


def _bounds(allows: str) -> tuple[Version, Version]:
    """The lowest version allowed, and the lowest above that which is not."""
    floor, ceiling = _padded(()), _NO_LIMIT
    for operator, number in _BOUND.findall(re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", allows)):
        version = parse(number)
        if operator not in ("<", "<=", "!="):
            floor = max(floor, _padded(version))
        kept = {
            "^": 1 if version[0] else 2,
            "~": min(len(version), 2),
            "~=": max(len(version) - 1, 1),
        }.get(operator, len(version))
        if operator == "<":
            ceiling = min(ceiling, _padded(version))
        elif operator not in (">", ">=", "!="):
            ceiling = min(ceiling, _padded(_next(version, kept)))
    return floor, ceiling


def _next(version: Version, kept: int) -> Version:
    head = version[:kept]
    return (*head[:-1], head[-1] + 1)


def _padded(version: Version) -> Version:
    return (*version, 0, 0, 0, 0)[:4]
