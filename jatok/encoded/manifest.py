"""The record that an encoded corpus keeps of how it was made, which also decides whether a run may resume."""

import hashlib
import json
import posixpath
from collections.abc import Mapping
from pathlib import PurePath

from jatok.corpus.places import InputFile
from jatok.encoded.parts import MADE_BY, RUN, OutputPart, read_part
from jatok.parallel.sending import environment
from jatok.pipeline.arrow import Schema
from jatok.pipeline.pipeline import Pipeline
from jatok.pretrained.words import without_paths
from jatok.storage.destination import OutputFormat, Writer
from jatok.storage.folders import Folder
from jatok.system.json_object import JsonMapping, object_or_empty

MANIFEST_FILE = ".jatok.json"  # hidden, or `datasets` would try to read it as Parquet
# Readers look at no manifest. They do take this for the first part, and as it is no Parquet, they stop and name it.
UNFINISHED_FILE = "part--unfinished-run-jatok-encode-again.parquet"
FORMAT_VERSION = 2
_DECIDING = ("settings", "tokenizer", "environment", "input")


def new_manifest(
    settings: JsonMapping, pipeline: Pipeline, files: list[InputFile], checksums: list[str]
) -> JsonMapping:
    """Describes a run that is about to begin. `files` is empty unless the corpus can be read again from them."""
    config, _ = without_paths(pipeline.config, pipeline.word_tokenizer)
    # Without folders or hosts, which are private, and which may differ when a run resumes.
    names = (posixpath.basename(file.name) if file.url else PurePath(file.name).name for file in files)
    listed = [{"name": name, "bytes": file.size} for name, file in zip(names, files, strict=True)]
    return {
        "format_version": FORMAT_VERSION,
        "complete": False,
        "settings": settings,
        "tokenizer": {"vocabulary_sha256": hashlib.sha256(pipeline.model.to_bytes()).hexdigest(), **config.to_json()},
        "environment": environment(pipeline.word_tokenizer),
        "input": {"files": listed, "checksums": checksums} if files else None,
    }


def write_manifest(writer: Writer[OutputPart], manifest: JsonMapping) -> None:
    with writer.create(MANIFEST_FILE) as file:
        file.write(f"{json.dumps(manifest, indent=2)}\n".encode())


def mark_unfinished(writer: Writer[OutputPart]) -> None:
    with writer.create(UNFINISHED_FILE) as file:
        file.write(b"jatok has not finished this folder. Run the same command again, which removes this file.\n")


def stored_manifest(folder: Folder) -> JsonMapping:
    """The manifest that a folder has. Empty if it has none, or a damaged one."""
    return object_or_empty(folder.read(MANIFEST_FILE))


def _run_id(manifest: JsonMapping) -> str:
    """A hash that is the same for runs that give the same parts."""
    return hashlib.sha256(json.dumps([manifest[section] for section in _DECIDING]).encode()).hexdigest()


def with_origin(schema: Schema, manifest: JsonMapping) -> Schema:
    """Adds to a schema the metadata by which a part is known to be jatok's, and this run's."""
    made_by = json.dumps({name: manifest[name] for name in ("tokenizer", "environment")})
    return schema.with_metadata({MADE_BY: made_by, RUN: _run_id(manifest)})


def is_read_as_data(name: str) -> bool:
    """Whether a reader of the folder would take a file's rows for part of the corpus."""
    return name.lower().endswith(".parquet") and not name.startswith(".")


class EncodedFormat(OutputFormat[OutputPart]):
    """Recognises parts by their footers. A folder that was started with the same manifest needs no `force`."""

    record_file = MANIFEST_FILE
    passing_files = (UNFINISHED_FILE,)

    def __init__(self, manifest: JsonMapping) -> None:
        self._manifest = manifest

    def covers(self, name: str) -> bool:
        return is_read_as_data(name) and name != UNFINISHED_FILE

    def recognise(self, folder: Folder, name: str) -> OutputPart:
        return read_part(folder, name)

    def why_force_is_needed(self, folder: Folder, earlier: Mapping[str, OutputPart]) -> str | None:
        if folder.size_of(MANIFEST_FILE) is None:
            return super().why_force_is_needed(folder, earlier)
        if not (before := stored_manifest(folder)):
            return f"{folder.place_of(MANIFEST_FILE)} is damaged."
        if before.get("format_version") != FORMAT_VERSION:
            state = "It is complete, and can still be read." if before.get("complete") else "It is unfinished."
            return f"Another version of jatok wrote {folder}, in a layout that this one cannot resume. {state}"
        if self._manifest["input"] is None:
            return f"{folder} already exists, and only a run from files can resume."
        now = json.loads(json.dumps(self._manifest))  # tuples become lists
        if changed := [key + _changes(before.get(key), now[key]) for key in _DECIDING if before.get(key) != now[key]]:
            return f"{folder} was started with different {' and '.join(changed)}."
        run = _run_id(self._manifest)
        strays = [name for name, part in earlier.items() if part.run != run]
        return f"{folder.place_of(strays[0])} comes from another run." if strays else None


def _changes(then: object, now: object) -> str:
    if not (isinstance(then, dict) and isinstance(now, dict)):
        return ""
    names = [name for name in now | then if then.get(name) != now.get(name)]
    return f" ({', '.join(names)})" if names else ""
