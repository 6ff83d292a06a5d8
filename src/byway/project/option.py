"""One setting: its name, default and type, and whether a committed file may set it."""

from typing import Any, Generic, TypeVar, cast

from byway.core.shapes import Shape, shape_of
from byway.core.validation import Validator

T = TypeVar("T")
_LARGEST = 10**15  # so that any number fits a database's integers


class Option(Generic[T]):
    """The default gives the type: a flag, number, text, list of texts, or table.

    Only a `shared` option is read from the committed `byway.toml`. Never share one that names
    a command, a store, an endpoint or a role: a cloned repository must not be able to run code.
    A list with `choices` holds only those, however they were spelt.
    """

    def __init__(
        self,
        name: str,
        default: T,
        help: str,
        *,
        shared: bool = False,
        choices: tuple[str, ...] = (),
    ) -> None:
        self.name = name
        self.default = default
        self.help = help
        self.shared = shared
        self.choices = choices

    @property
    def variable(self) -> str:
        return "BYWAY_" + self.name.upper().replace(".", "_").replace("-", "_")

    def read(self, value: Any) -> T:
        """The value from a file or the environment, in this option's type. Raises ValueError."""
        validator = _SettingValidator()
        found = validator.value(value, _shape_like(self.default, self.choices), "")
        if validator.faults:
            raise ValueError(f"is not valid: {'; '.join(map(str, validator.faults))}")
        return cast(T, tuple(found) if isinstance(self.default, tuple) else found)


def key_form(key: str) -> str:
    return key.lower().replace("-", "_")


def _shape_like(default: Any, choices: tuple[str, ...] = ()) -> Shape:
    """A table with defaults has fixed keys. An empty one takes any."""
    if isinstance(default, list | tuple):
        return Shape("list", item=Shape("choice", choices=choices) if choices else shape_of(str))
    if isinstance(default, dict):
        fields = tuple((k, _shape_like(v)._replace(required=False)) for k, v in default.items())
        return Shape("group", fields=fields, closed=True) if fields else shape_of(dict[str, Any])
    form: Any = type(default)
    shape = shape_of(form)
    return shape._replace(low=0, high=_LARGEST) if shape.kind == "number" else shape


class _SettingValidator(Validator):
    """The environment has only text, so `a,b` is a list and `a=1,b=2` is a table."""

    def entries(self, value: Any, shape: Shape, path: str) -> dict[str, Any]:
        return super().entries(_split(value) if isinstance(value, str) else value, shape, path)

    def mapping(self, value: Any, shape: Shape) -> dict[str, Any]:
        if isinstance(value, str):
            pairs = (part.partition("=") for part in _split(value))
            value = {key.strip(): entry.strip() for key, _, entry in pairs}
        if not isinstance(value, dict):
            raise ValueError("must be a table")
        known: dict[str, str] = {key_form(key): key for key, _ in shape.fields}
        return {known.get(key_form(key), str(key)): entry for key, entry in value.items()}


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]
