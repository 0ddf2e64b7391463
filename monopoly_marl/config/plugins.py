"""A user's own network, reward or features, named in a config by `_target_`."""

import importlib
import inspect
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator

from monopoly_marl.errors import InputError, unknown

T = TypeVar("T")


def _has_target(plugin: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(plugin.get("_target_"), str):
        raise ValueError("needs a `_target_`, the import path of a class")
    return plugin


Plugin = Annotated[dict[str, Any], AfterValidator(_has_target)]


def find_class(path: str, base: type[T], key: str) -> type[T]:
    """The class at an import path. It must be a `base`, so a stored config can call nothing else."""
    module_name, _, class_name = path.replace(":", ".").rpartition(".")
    if not module_name or not all(part.isidentifier() for part in module_name.split(".")):
        raise InputError(f"{key} must be an import path such as my_file.MyClass, not {path!r}")
    try:
        module = importlib.import_module(module_name)
    except ImportError as error:
        raise InputError(
            f"{key}: cannot import {module_name} ({error}); "
            "keep its file in the working folder, or its folder on PYTHONPATH"
        ) from None
    classes = {
        name: member
        for name, member in inspect.getmembers(module, inspect.isclass)
        if issubclass(member, base) and member is not base
    }
    if class_name in classes:
        return classes[class_name]
    if hasattr(module, class_name):
        raise InputError(f"{key}: {path} is not a subclass of {base.__name__}")
    raise unknown(f"class of {module_name} for {key}", class_name, classes)


def build_plugin(plugin: Mapping[str, Any], base: type[T], key: str, *given: Any) -> T:
    """An instance of `_target_`, from the arguments `given` and then the plug-in's other keys."""
    cls = find_class(plugin["_target_"], base, f"{key}._target_")
    arguments = {name: value for name, value in plugin.items() if name != "_target_"}
    signature = inspect.signature(cls)
    try:
        signature.bind(*given, **arguments)
    except TypeError as error:
        taken = list(signature.parameters)[len(given) :]
        for name in arguments.keys() - taken:
            raise unknown("key", f"{key}.{name}", [f"{key}.{each}" for each in taken]) from None
        raise InputError(f"{key}: {cls.__name__} is {error}") from None
    try:
        return cls(*given, **arguments)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
