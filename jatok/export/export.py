"""Writes an export's folder: a tokenizer.json, the settings that servers read beside it, and the model's own files."""

import json
from collections.abc import Mapping
from pathlib import Path

from jatok.export.model_files import model_files, unchanged_copies, writable
from jatok.export.tokenizer_json import Takes, tokenizer_json, what_it_takes
from jatok.pipeline.pipeline import Pipeline
from jatok.pretrained import checksums
from jatok.pretrained.files import Origin
from jatok.pretrained.folder import CONFIG_FILE
from jatok.pretrained.saving import EXPORT_FILE, EXPORTED_IDS, ids_checksum, ids_checksum_in, write_settings
from jatok.storage.atomic import write_files
from jatok.storage.destination import Destination, OutputFormat
from jatok.storage.folders import DiskFolder, Folder
from jatok.storage.locations import PathName, require_local_path
from jatok.subword.choices import MODEL_FILES
from jatok.system.hashing import checksum_of
from jatok.system.json_object import JsonObject

# In an export's record. These files are listed apart, as they stay when a tokenizer is saved over the export.
_COPIES = "model's files"


def _files(pipeline: Pipeline, takes: Takes) -> dict[str, bytes]:
    """The tokenizer's files, by name. Servers read the special tokens and the length limit from the two small ones."""
    config, text = pipeline.config, tokenizer_json(pipeline, takes)
    settings = {
        **config.named_tokens,
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_input_names": list(config.model_input_names),
        "model_max_length": int(1e30) if config.model_max_length is None else config.model_max_length,
        "truncation_side": config.truncation_side,
        "jatok_export_takes": takes,
    }
    small = {CONFIG_FILE: settings, "special_tokens_map.json": config.named_tokens}
    texts = {name: json.dumps(value, ensure_ascii=False, indent=2) for name, value in small.items()}
    return {name: f"{content}\n".encode() for name, content in {EXPORT_FILE: text, **texts}.items()}


class _ExportFormat(OutputFormat[bool]):
    """Recognises the files that a new export would replace, and tells of each whether it would change."""

    record_file = checksums.EXPORT_RECORD

    def __init__(self, files: dict[str, bytes], copies: dict[str, str], earlier_copies: dict[str, str]) -> None:
        """The last two have the checksums of the model's files: those to copy, and those of the earlier export."""
        self._files, self._copies, self._earlier_copies = files, copies, earlier_copies

    def covers(self, name: str) -> bool:
        return name in self._files

    def recognise(self, folder: Folder, name: str) -> bool:
        if changes := folder.read(name) != self._files[name]:
            checksums.recognise(folder, name, checksums.of_export(folder), "an export that jatok wrote")
        return changes

    def why_force_is_needed(self, folder: Folder, earlier: Mapping[str, bool]) -> str | None:
        loses_nothing = not any(earlier.values()) and self._earlier_copies.items() <= self._copies.items()
        return None if loses_nothing else f"{folder} holds another export."

    def replaced_files(self, folder: Folder, earlier: Mapping[str, bool]) -> set[str]:
        return {*earlier, *self._earlier_copies}


def _refuse_beside_vocabulary(pipeline: Pipeline, output: Path, takes: Takes, with_model: bool) -> None:
    if takes == "spaced words":
        raise ValueError(
            f"{output} is a model's own folder, where other tools would find this tokenizer.json and feed it raw "
            "text. It takes words with spaces between them. Choose another `output`."
        )
    if with_model or not pipeline.config.cuts_into_characters:
        raise ValueError(
            f"{output} is a model's own folder. Only a character model is exported into one, without `with_model`. "
            "Choose another `output`."
        )
    if ids_checksum_in(output) != ids_checksum(pipeline.config, pipeline.model):
        raise ValueError(
            f"{output} holds a tokenizer with other ids. Save this one there first, or choose another `output`."
        )


def export(
    pipeline: Pipeline, origin: Origin | None, place: PathName, spaced: bool, with_model: bool, force: bool
) -> Takes:
    """Writes the folder for `Tokenizer.export`, and returns what its tokenizer.json takes."""
    folder = DiskFolder(output := require_local_path(place))
    folder.check_writable()
    takes = what_it_takes(pipeline, spaced)
    if is_models_folder := any((output / name).exists() for name in MODEL_FILES):
        _refuse_beside_vocabulary(pipeline, output, takes, with_model)
    files = _files(pipeline, takes)
    if is_models_folder:  # which has its own settings
        files, sources, earlier = {EXPORT_FILE: files[EXPORT_FILE]}, {}, {}
    else:
        sources = model_files(origin, with_model)
        earlier = unchanged_copies(output, checksums.of_export(folder).get(_COPIES, {}))
    copies = writable(output, {name: checksum_of(source) for name, source in sources.items()}, earlier, with_model)
    with Destination(folder, _ExportFormat(files, copies, earlier), force).replacing() as staged:
        write_files(staged, files | {name: sources[name] for name in copies})
        record: JsonObject = checksums.checksums_of(staged / name for name in files)
        if takes == "raw text" and pipeline.config.cuts_into_characters:
            record[EXPORTED_IDS] = ids_checksum(pipeline.config, pipeline.model)
        write_settings(staged / checksums.EXPORT_RECORD, record | {_COPIES: copies})
    return takes
