"""Whether a folder's earlier config is the same work as today's."""

from collections.abc import Collection, Mapping
from typing import Any


def essentials(
    config: Mapping[str, Any], harmless: Collection[str], prefix: str = ""
) -> dict[str, Any]:
    """The keys that decide the results, flattened to `a.b.c`."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        if prefix + key not in harmless:
            nested = isinstance(value, Mapping)
            flat |= (
                essentials(value, harmless, f"{prefix}{key}.") if nested else {prefix + key: value}
            )
    return flat


def describe_changes(
    earlier: Mapping[str, Any], config: Mapping[str, Any], harmless: Collection[str]
) -> str:
    """The first few, in words; nothing if there are none."""
    before, now = essentials(earlier, harmless), essentials(config, harmless)
    changes = [
        f"{key} was {before.get(key)!r} and is now {now.get(key)!r}"
        for key in before | now
        if before.get(key) != now.get(key)
    ]
    return "; ".join(changes[:2]) + (f", and {len(changes) - 2} more" if len(changes) > 2 else "")
