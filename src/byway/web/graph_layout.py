"""Places a scaffold's pages in columns, so that no label ever overlaps another."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

NODE_WIDTH, NODE_HEIGHT = 264, 26
_GAP, _MARGIN, _TOP = 130, 60, 44
_TIGHT_ROW, _LOOSE_ROW = 32, 64
_LONGEST_LABEL, _LONGEST_MARKED_LABEL = 35, 27
_ONE_SIDE_UP_TO = 22
_ORDER = ("entry", "index", "context", "other", "pattern", "missing")


@dataclass
class Node:
    """`kind` is a page's role, or `missing`. `fault` is `island`, `dead-end`, `cycle` or empty."""

    id: str
    label: str
    kind: str
    fault: str = ""
    x: float = 0
    y: float = 0
    neighbours: list["Node"] = field(default_factory=list, repr=False, compare=False)


class Line(NamedTuple):
    source: str
    target: str
    kind: str
    path: str


class Drawing(NamedTuple):
    nodes: list[Node]
    lines: list[Line]
    headings: list[tuple[float, str]]
    width: float
    height: float


def draw(graph: Mapping[str, list[Any]]) -> Drawing:
    nodes = _nodes(graph)
    edges = [(edge["source"], edge["target"], edge["kind"]) for edge in graph["edges"]]
    edges += [(edge["source"], _missing_id(edge), "dead") for edge in graph["dead_edges"]]
    for source, target, _ in edges:
        nodes[source].neighbours.append(nodes[target])
        nodes[target].neighbours.append(nodes[source])
    columns = [(name, column) for name, column in _columns(list(nodes.values())) if column]
    rows = max(len(column) for _, column in columns)
    height = rows * (_TIGHT_ROW if rows > 12 else _LOOSE_ROW - 12)
    for place, (_, column) in enumerate(columns):
        for node in column:
            node.x = _MARGIN + place * (NODE_WIDTH + _GAP)
        _spread(column, height)
    for _, column in columns * 3:
        column.sort(key=lambda node: (_ORDER.index(node.kind), _pull(node)))
        _spread(column, height)
    return Drawing(
        nodes=[node for _, column in columns for node in column],
        lines=[Line(a, b, kind, _curve(nodes[a], nodes[b])) for a, b, kind in edges],
        headings=[(column[0].x, name) for name, column in columns],
        width=2 * _MARGIN + len(columns) * (NODE_WIDTH + _GAP) - _GAP,
        height=_TOP + height + 8,
    )


def _nodes(graph: Mapping[str, list[Any]]) -> dict[str, Node]:
    faults = {page: "cycle" for ring in graph["cycles"] for page in ring}
    faults |= dict.fromkeys(graph["dead_ends"], "dead-end")
    faults |= dict.fromkeys(graph["islands"], "island")
    nodes = [
        Node(page["id"], page["label"], page["kind"], faults.get(page["id"], ""))
        for page in graph["nodes"]
    ]
    nodes += [Node(_missing_id(edge), edge["target"], "missing") for edge in graph["dead_edges"]]
    for node in nodes:
        node.label = _short_label(node)
    return {node.id: node for node in nodes}


def _missing_id(edge: Mapping[str, Any]) -> str:
    return f"missing:{edge['target']}"


def _short_label(node: Node) -> str:
    name = node.label
    if node.kind in ("context", "pattern"):
        name = name.partition("/")[2].removesuffix(".md")  # the column says the rest
    room = _LONGEST_MARKED_LABEL if node.fault or node.kind == "missing" else _LONGEST_LABEL
    return name if len(name) <= room else f"{name[: room - 9]}…{name[-8:]}"


def _columns(nodes: list[Node]) -> list[tuple[str, list[Node]]]:
    def of(*kinds: str) -> list[Node]:
        return [node for node in nodes if node.kind in kinds]

    leaves = of("pattern", "missing")
    name = "Patterns" if of("pattern") else "Missing"
    if len(leaves) <= _ONE_SIDE_UP_TO:
        return [
            ("Entry", of("entry", "other")),
            ("Context", of("index", "context")),
            (name, leaves),
        ]
    # Many patterns go on both sides of what they lead to, which halves the height.
    half = len(leaves) // 2
    hubs = of("entry", "index", "context", "other")
    return [(name, leaves[:half]), ("Entry and context", hubs), (name, leaves[half:])]


def _spread(column: Sequence[Node], height: float) -> None:
    row = min(height / len(column), _LOOSE_ROW)
    first = _TOP + (height - row * (len(column) - 1)) / 2
    for place, node in enumerate(column):
        node.y = round(first + place * row, 1)


def _pull(node: Node) -> float:
    """Level with its neighbours in other columns, so that fewer lines cross."""
    return statistics.fmean([other.y for other in node.neighbours if other.x != node.x] or [node.y])


def _curve(source: Node, target: Node) -> str:
    if source.x == target.x:
        side = -1 if source.x == _MARGIN else 1
        start = end = source.x + (NODE_WIDTH if side > 0 else 0)
        bend = round(start + side * min(28 + abs(target.y - source.y) / 6, _MARGIN + 10))
    else:
        rightwards = source.x < target.x
        start = source.x + (NODE_WIDTH if rightwards else 0)
        end = target.x + (0 if rightwards else NODE_WIDTH)
        bend = round((start + end) / 2)
    return f"M{start},{source.y} C{bend},{source.y} {bend},{target.y} {end},{target.y}"
