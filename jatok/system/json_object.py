"""Settings that come from a JSON file, or go into one. Whoever uses a value checks it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

JsonObject = dict[str, Any]
JsonMapping = Mapping[str, Any]  # one that is only read


def read_json(path: Path | None) -> JsonObject:
    if path is None:
        return {}
    try:
        value = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid JSON: {error}. Fix it, or download it again.") from error
    if not isinstance(value, dict):
        raise ValueError(f"{path} must hold a JSON object.")
    return value


def object_or_empty(content: bytes | None) -> JsonObject:
    """Parses a JSON object. Anything else, such as a damaged or missing file's content, gives an empty one."""
    try:
        value = json.loads(content or b"")
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
