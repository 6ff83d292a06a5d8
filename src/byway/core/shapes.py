"""What a type allows, in the form that validation, worksheets and prompts work from.

It does not import msgspec, which would slow every `byway add` by a sixth.
"""

from collections.abc import Iterable
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    NotRequired,
    Required,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

Kind = Literal["text", "number", "flag", "choice", "list", "table", "group", "any"]


class Limits:
    """Bounds for `Annotated`, on a number or on the length of a text."""

    def __init__(
        self, low: int | None = None, high: int | None = None, pattern: str = "", format: str = ""
    ) -> None:
        self.low, self.high, self.pattern, self.format = low, high, pattern, format


class Shape(NamedTuple):
    """One value. `low` and `high` bound a number, a text's length or a list's.

    A table takes any names. A group has `fields`, and refuses other names only if it is `closed`.
    A field with `when` applies only if that earlier field has one of those values.
    """

    kind: Kind
    low: int | None = None
    high: int | None = None
    whole: bool = False
    pattern: str = ""
    format: str = ""
    choices: tuple[str, ...] = ()
    item: Any = None
    fields: tuple[tuple[str, Any], ...] = ()
    closed: bool = False
    description: str = ""
    required: bool = True
    when: tuple[str, tuple[object, ...]] | None = None

    @property
    def each(self) -> "Shape":
        """The shape of a list's or a table's values."""
        item: Shape = self.item
        return item

    @property
    def hint(self) -> str:
        """The description, with the values allowed."""
        inner = self.each if self.kind == "list" else self
        allowed = {"number": f"{inner.low}-{inner.high}", "choice": " | ".join(inner.choices)}
        return ": ".join(part for part in (allowed.get(inner.kind), self.description) if part)

    def parts(self, value: dict[str, Any]) -> Iterable[tuple[str, "Shape"]]:
        """A group's fields, or the names that this value of a table has."""
        return self.fields or [(key, self.each) for key in value]

    def applies(self, siblings: dict[str, Any]) -> bool:
        return self.when is None or siblings.get(self.when[0]) in self.when[1]


_PLAIN = {
    str: Shape("text"),
    int: Shape("number", whole=True),
    float: Shape("number"),
    bool: Shape("flag"),
    Any: Shape("any"),
}


@cache
def shape_of(form: Any) -> Shape:
    """A `TypedDict` is an open group, and a msgspec `Struct` is a closed one."""
    origin, arguments = get_origin(form), get_args(form)
    if form in _PLAIN:
        return _PLAIN[form]
    if origin is Annotated:
        return _annotated(shape_of(arguments[0]), arguments[1:])
    if origin in (Required, NotRequired, Union, UnionType):
        (only,) = (each for each in arguments if each is not NoneType)
        return shape_of(only)
    if origin is Literal:
        return Shape("choice", choices=arguments)
    if origin in (list, tuple):
        return Shape("list", item=shape_of(arguments[0]))
    if origin is dict:
        item = shape_of(arguments[1])
        fields = tuple((key, item) for key in shape_of(arguments[0]).choices)
        return Shape("group", fields=fields, closed=True) if fields else Shape("table", item=item)
    return _group(form)


def _group(form: Any) -> Shape:
    if is_typeddict(form):
        types, required = form.__annotations__, form.__required_keys__
    else:
        types = get_type_hints(form, include_extras=True)
        required = form.__struct_fields__[: len(types) - len(form.__struct_defaults__)]
    shapes = {name: shape_of(each) for name, each in types.items()}
    fields = tuple(
        (name, shape if name in required or shape.when else shape._replace(required=False))
        for name, shape in shapes.items()
    )
    return Shape("group", fields=fields, closed=not is_typeddict(form))


def _annotated(shape: Shape, notes: tuple[Any, ...]) -> Shape:
    for note in notes:
        if isinstance(note, Limits):
            said = vars(note)
        else:  # msgspec's `Meta`
            said = {
                "low": note.min_length if note.ge is None else note.ge,
                "high": note.max_length if note.le is None else note.le,
                "description": note.description,
                "when": (note.extra or {}).get("when"),
            }
        shape = shape._replace(**{name: value for name, value in said.items() if value is not None})
    return shape
