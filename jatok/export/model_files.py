"""Chooses the model's own files that go into an export: its settings, and if asked its weights."""

import json
import os
import re
from pathlib import Path

from jatok.pretrained.files import ModelFiles, Origin
from jatok.pretrained.known import MODEL_CONFIG_FILE
from jatok.system.hashing import checksum_of
from jatok.system.json_object import JsonMapping, read_json
from jatok.system.messages import notify
from jatok.word.store import Content

_MODULES_FILE = "modules.json"  # sentence-transformers' list of steps, such as pooling, each with a folder
_SETTINGS = (MODEL_CONFIG_FILE, _MODULES_FILE, "sentence_bert_config.json", "config_sentence_transformers.json")
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
# One is a path on the machine that saved the model, and the other a class that cannot load an export.
_NOT_COPIED = ("_name_or_path", "tokenizer_class")
_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")  # leads nowhere outside a folder


def _checked(name: str, listing: Path) -> str:
    if not _NAME.fullmatch(name):
        raise ValueError(f"{listing} names {name!r}, which is not in the model's folder or directly under it. Fix it.")
    return name


def _module_configs(listing: Path | None) -> list[str]:
    """The names that the settings of sentence-transformers' steps would have."""
    if listing is None:
        return []
    try:
        folders = [module["path"] for module in json.loads(listing.read_bytes())]
    except (ValueError, TypeError, KeyError) as error:
        raise ValueError(f"{listing} is not a list of modules that each have a path. Download it again.") from error
    return [_checked(f"{folder}/{MODEL_CONFIG_FILE}", listing) for folder in folders if folder]


def _weights(files: ModelFiles, folder: str) -> dict[str, Path]:
    """The weights in one of the model's folders, in the first format that it has. They may come in shards."""
    for name in (folder + name for name in _WEIGHTS):
        if path := files.find(name):
            return {name: path}
        if index := files.find(index_name := f"{name}.index.json"):
            shards = {_checked(f"{folder}{shard}", index) for shard in read_json(index).get("weight_map", {}).values()}
            return {index_name: index} | {shard: files.require(shard) for shard in shards}
    return {}


def _portable(name: str, path: Path) -> Content:
    config = read_json(path) if name.split("/")[-1] == MODEL_CONFIG_FILE else {}
    kept = {key: value for key, value in config.items() if key not in _NOT_COPIED}
    return path if kept == config else f"{json.dumps(kept, indent=2)}\n".encode()


def model_files(origin: Origin | None, with_model: bool) -> dict[str, Content]:
    """The files to copy, by their names in the export."""
    if origin is None or (isinstance(origin.source, Path) and not origin.source.is_dir()):
        if with_model:
            raise ValueError("`with_model` needs a tokenizer that was loaded from its model's folder or hub id.")
        if origin:
            notify(f"the export gets none of the model's settings, because {origin.source} no longer exists.")
        return {}
    files = ModelFiles(*origin)
    modules = _module_configs(files.find(_MODULES_FILE))
    found = {name: path for name in (*_SETTINGS, *modules) if (path := files.find(name))}
    if with_model:
        for folder in ("", *(name.removesuffix(MODEL_CONFIG_FILE) for name in modules if name in found)):
            found |= _weights(files, folder)
        if not any(name.startswith(_WEIGHTS) for name in found):
            raise FileNotFoundError(f"Found no {' or '.join(_WEIGHTS)} for {files.source}. Leave out `with_model`.")
    if unsure := [name for name in (*_SETTINGS, *modules) if name in files.in_doubt]:
        notify(f"the hub cannot be reached, so the export lacks any {', '.join(unsure)} that {files.source} may have.")
    return {name: _portable(name, path) for name, path in found.items()}


def unchanged_copies(output: Path, recorded: JsonMapping) -> dict[str, str]:
    """The checksums of the files that an earlier export copied, and that nobody has changed since."""
    names = (name for name in recorded if _NAME.fullmatch(name) and not (output / name).is_symlink())
    return {name: recorded[name] for name in names if _has(output / name, recorded[name])}


def _has(path: Path, checksum: str) -> bool:
    return path.is_file() and checksum_of(path) == checksum


def writable(output: Path, wanted: JsonMapping, ours: JsonMapping, with_model: bool) -> dict[str, str]:
    """Of the `wanted` files and their checksums, those whose names are free or `ours`. The user's own files stay."""
    taken = {name for name in wanted.keys() - ours.keys() if os.path.lexists(output / name)}
    for name in sorted(name for name in taken if not _has(output / name, wanted[name])):
        if with_model:
            raise FileExistsError(f"{output / name} is not the model's. Move it away, or choose another `output`.")
        notify(f"{output / name} is your own file, so it is not replaced by the model's.")
    return {name: checksum for name, checksum in wanted.items() if name not in taken}
