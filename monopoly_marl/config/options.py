"""The options of a config group, such as conf/rules/official.yaml, read without Hydra.

The library reads them this way because Hydra is a process-wide singleton, and the program that
calls `monopoly_v0.env()` may be a Hydra application of its own.
"""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from monopoly_marl.errors import InputError, unknown
from monopoly_marl.files import read_yaml, user_path
from monopoly_marl.version import PACKAGE

# A wheel carries conf/ inside the package. A checkout keeps it beside the package.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parent / "conf"

_WHOLE = ("space", "provider", "head", "worker", "vary")

Choice = str | Path | Mapping[str, Any]


def option_names(group: str, folder: Path = CONF) -> list[str]:
    return sorted(path.stem for path in (folder / group).glob("*.yaml"))


def is_file_name(choice: object) -> bool:
    """Whether a choice names a user's file, rather than one of a group's options."""
    return isinstance(choice, Path) or (
        isinstance(choice, str) and (choice.lower().endswith((".yaml", ".yml")) or "/" in choice)
    )


def split_choice(group: str, choice: Choice, names: list[str]) -> tuple[str | None, dict[str, Any]]:
    """The option that a choice starts from, if it names one, and the keys that it sets.

    A choice is an option's name, a mapping, or a file that holds one. A mapping starts from the
    option in its `defaults` list, or else the one in its `name`.
    """
    if isinstance(choice, Mapping):
        keys = dict(choice)
    elif is_file_name(choice):
        path = user_path(choice)
        keys = beside(read_yaml(path), path)
    else:
        name = str(choice).strip()
        return name if name in names else name.lower(), {}
    defaults = keys.pop("defaults", [])
    bases = [base for base in defaults if base != "_self_"] if isinstance(defaults, list) else None
    if bases is None or len(bases) > 1 or not all(isinstance(base, str) for base in bases):
        raise InputError(f"`defaults` must list one option to start from, not {defaults!r}")
    if bases:
        return bases[0], keys
    name = str(keys.get("name")).strip().lower()
    if name in names:
        return name, keys | {"name": name}
    if "name" in keys and _is_misspelt(group, name, keys):
        return name, {}
    return None, keys


def _is_misspelt(group: str, name: str, keys: Mapping[str, Any]) -> bool:
    """An unknown name is a user's own label, unless the keys need an option that it resembles."""
    nearest = get_close_matches(name, option_names(group), n=1)
    if not nearest:
        return len(keys) == 1
    option = read_option(group, nearest[0], nearest[0])
    return any(key not in keys for key, value in option.items() if value is not None)


def near(name: str, file: Path) -> str:
    """A file that another names is looked for beside that one first."""
    return str(file.parent / name) if (file.parent / name).is_file() else name


def beside(keys: dict[str, Any], file: Path) -> dict[str, Any]:
    """A file's keys, with any board file that they name found."""
    return keys | {"board": near(keys["board"], file)} if is_file_name(keys.get("board")) else keys


def read_option(group: str, choice: Choice, default: str) -> dict[str, Any]:
    """Every key of a choice: its own, over those of the options that it starts from."""
    names = option_names(group)
    base, keys = split_choice(group, choice, names)
    base = default if base is None else base
    if base not in names:
        raise unknown(group, base, names)
    inherited = read_yaml(CONF / group / f"{base}.yaml")
    if "defaults" in inherited:
        inherited = read_option(group, inherited, default)
    return merge(inherited, keys)


def merge(
    base: Mapping[str, Any], changes: Mapping[str, Any], replace_wholes: bool = True
) -> dict[str, Any]:
    """`changes` laid over `base`.

    Unless told not to, a new `_target_` drops the old one's arguments, and what only makes sense
    whole, such as a sweep's space, takes the old one's place.
    """
    replaced = "_target_" in changes and changes["_target_"] != base.get("_target_")
    merged = {} if replaced and replace_wholes else dict(base)
    for key, value in changes.items():
        both = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        both = both and not (replace_wholes and key in _WHOLE)
        merged[key] = merge(merged[key], value, replace_wholes) if both else value
    return merged
