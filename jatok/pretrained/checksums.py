"""Tells whether a folder's files are still as jatok wrote them, and so may be replaced.

A saved tokenizer lists checksums in its settings. An export lists them in a file of their own, as it may stand beside
settings that are not jatok's.
"""

import codecs
import json
from collections.abc import Iterable
from pathlib import Path

from jatok.storage.destination import NotOurs
from jatok.storage.folders import NOT_A_FILE, Folder
from jatok.system.hashing import checksum_of
from jatok.system.json_object import JsonMapping, JsonObject, object_or_empty

SETTINGS_KEY = "jatok_checksums"
EXPORT_RECORD = ".jatok-export.json"


def _checksum(name: str, content: bytes) -> str:
    """The checksum of what a file means, so that a checkout with other line ends is no edit."""
    if name.endswith(".json") and (value := object_or_empty(content)):
        value.pop(SETTINGS_KEY, None)
        return checksum_of(json.dumps(value, sort_keys=True).encode())
    return checksum_of(content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n"))


def checksums_of(paths: Iterable[Path]) -> dict[str, str]:
    """The checksum of each path that is a file, by name."""
    return {path.name: _checksum(path.name, path.read_bytes()) for path in paths if path.is_file()}


def of_save(folder: Folder, config_file: str) -> JsonObject:
    """The checksums that a save recorded in its settings. 0.1.0 recorded none."""
    recorded = object_or_empty(folder.read(config_file)).get(SETTINGS_KEY)
    return recorded if isinstance(recorded, dict) else {}


def of_export(folder: Folder) -> JsonObject:
    """The checksums that an export recorded, with that of the record itself."""
    content = folder.read(EXPORT_RECORD) or b""
    recorded = object_or_empty(content)
    return recorded and recorded | {EXPORT_RECORD: _checksum(EXPORT_RECORD, content)}


def _is_unchanged(folder: Folder, name: str, recorded: JsonMapping) -> bool:
    return folder.size_of(name) != NOT_A_FILE and _checksum(name, folder.read(name) or b"") == recorded[name]


def unchanged_files(folder: Folder, recorded: JsonMapping) -> set[str]:
    """The names of the recorded files that are there, and still as jatok wrote them."""
    return {name for name in folder.sizes().keys() & recorded.keys() if _is_unchanged(folder, name, recorded)}


def recognise(folder: Folder, name: str, recorded: JsonMapping, output: str) -> None:
    """Raises `NotOurs` unless a file is recorded and unchanged. `output` is what to call the files together."""
    if name not in recorded:
        raise NotOurs(f"is not part of {output}, according to the folder's checksums")
    if not _is_unchanged(folder, name, recorded):
        raise NotOurs("was edited after jatok saved it")
