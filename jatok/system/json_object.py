"""The type of settings that come from a JSON file, or go into one. Whoever uses a value checks it."""

from collections.abc import Mapping
from typing import Any

JsonObject = dict[str, Any]
JsonMapping = Mapping[str, Any]  # one that is only read
