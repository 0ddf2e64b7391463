"""Turning plain data into typed dataclasses, or into one line that says what is wrong."""

import dataclasses
import functools
import types
import typing
from collections.abc import Sequence
from typing import Annotated, Any, TypeVar, dataclass_transform

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from monopoly_marl.errors import InputError, unknown

T = TypeVar("T")

MAX_MONEY = 10**9


def _number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def read_amount(value: object) -> object:
    """Money as people write it: 1500, "$1,500" or "1 500". A comma must mark thousands."""
    if not isinstance(value, str):
        return _number(value)
    text = value.strip().removeprefix("$").removeprefix("£").strip()
    head, *thousands = text.replace(" ", ",").split(",")
    return head + "".join(thousands) if all(len(part) == 3 for part in thousands) else text


def _word(value: object) -> object:
    return "_".join(value.lower().split()) if isinstance(value, str) else value


AnyCase = BeforeValidator(_word)
Whole = Annotated[int, BeforeValidator(_number), Field(ge=0, lt=2**63)]
Count = Annotated[int, BeforeValidator(_number), Field(ge=1, le=10**15)]
Real = Annotated[float, BeforeValidator(_number), Field(ge=0, allow_inf_nan=False)]
Positive = Annotated[float, BeforeValidator(_number), Field(gt=0, allow_inf_nan=False)]
Fraction = Annotated[float, BeforeValidator(_number), Field(ge=0, le=1)]
Money = Annotated[int, BeforeValidator(read_amount), Field(ge=0, le=MAX_MONEY)]


@dataclass_transform(frozen_default=True, kw_only_default=True)
def schema(cls: type[T]) -> type[T]:
    """A frozen dataclass that `validate` fills, refusing keys that it doesn't have."""
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    cls.__pydantic_config__ = config  # type: ignore[attr-defined]
    return dataclasses.dataclass(frozen=True, kw_only=True)(cls)


def validate(kind: type[T], data: object, source: str = "") -> T:
    """`data` as a `kind`. `source`, if given, names the file in errors."""
    try:
        return _adapter(typing.cast(Any, kind)).validate_python(data)
    except ValidationError as failure:
        # A misspelt key is also a missing one; the misspelling is the cause.
        error = min(failure.errors(), key=lambda e: e["type"] != "unexpected_keyword_argument")
        raise InputError((f"{source}: " if source else "") + _explain(kind, error)) from None


def plain(config: object) -> dict[str, Any]:
    """A validated dataclass as data fit for JSON or YAML."""
    return _adapter(typing.cast(Any, type(config))).dump_python(config, mode="json")


@functools.cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _explain(root: type, error: Any) -> str:
    path = error["loc"]
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in path)
    if error["type"] in ("unexpected_keyword_argument", "invalid_key"):
        prefix = key.removesuffix(str(path[-1]))
        return str(unknown("key", key, _keys_near(_type_at(root, path[:-1]), prefix)))
    if error["type"] == "missing":
        return f"the key {key!r} is missing"
    if error["type"] == "literal_error":
        choices = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return str(unknown(key, error["input"], choices))
    if isinstance(cause := error.get("ctx", {}).get("error"), InputError):
        return f"{key}: {cause}" if key else str(cause)
    problem = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if error["type"] == "dataclass_type":
        problem = "should be a group of `key: value` lines"
    if isinstance(error["input"], dict) and error["type"] == "value_error":
        return f"{key}: {problem}" if key else problem
    return f"{key} is {error['input']!r:.60}, but {problem[0].lower()}{problem[1:]}"


def _type_at(kind: Any, path: Sequence[str | int]) -> Any:
    """The dataclass that a path of keys and list positions leads to."""
    while typing.get_origin(kind) in (Annotated, list, tuple, typing.Union, types.UnionType):
        kind = typing.get_args(kind)[0]
    names = [part for part in path if isinstance(part, str)]
    return _type_at(typing.get_type_hints(kind)[names[0]], names[1:]) if names else kind


def _keys_near(kind: Any, prefix: str) -> list[str]:
    """A dataclass's keys. At the top, those one level down too: `lr` may mean `algorithm.lr`."""
    keys = [prefix + field.name for field in dataclasses.fields(kind)]
    if not prefix:
        for name, inner in typing.get_type_hints(kind).items():
            if dataclasses.is_dataclass(inner):
                keys += _keys_near(inner, f"{name}.")
    return keys
