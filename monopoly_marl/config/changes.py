"""Whether a folder's earlier config is the same work as today's.

A key that is null counts as absent. So a new key, null by default, leaves old folders as they were.
"""

import hashlib
import json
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


def digest(content: object) -> str:
    """Of plain data, to name a folder or a file by. The order of keys doesn't matter."""
    return hashlib.sha256(json.dumps(_without_nulls(content), sort_keys=True).encode()).hexdigest()


def _without_nulls(content: object) -> object:
    if isinstance(content, Mapping):
        return {key: _without_nulls(value) for key, value in content.items() if value is not None}
    return list(map(_without_nulls, content)) if isinstance(content, list) else content
