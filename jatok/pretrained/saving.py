"""Writes tokenizer folders, with a record of what jatok put there."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from jatok.pretrained import checksums, dictionaries
from jatok.pretrained.config import Config
from jatok.pretrained.files import HubOptions, ModelFiles
from jatok.pretrained.folder import CONFIG_FILE, read_folder
from jatok.pretrained.words import without_paths
from jatok.subword.choices import subword_type
from jatok.subword.vocabulary import SubwordModel
from jatok.system.json_object import JsonMapping, json_object_in, read_json
from jatok.system.locations import PathName, on_disk
from jatok.word.disk import text_checksum

EXPORT_FILE = "tokenizer.json"
EXPORTED_IDS = "ids of raw text"  # in an export's record, the `ids_checksum` of a tokenizer that it may stand beside


def write_settings(path: Path, settings: JsonMapping) -> None:
    path.write_bytes(f"{json.dumps(settings, ensure_ascii=False, indent=2, sort_keys=True)}\n".encode())


def record_checksums(config_file: Path, others: Iterable[Path]) -> None:
    settings = read_json(config_file)
    recorded = settings.get(checksums.SETTINGS_KEY, {}) | checksums.checksums_of([config_file, *others])
    write_settings(config_file, settings | {checksums.SETTINGS_KEY: recorded})


def ids_checksum(config: Config, model: SubwordModel) -> str:
    """Equal for two character models whose exports give the same ids."""
    added = config.with_special_tokens_added(model).added_tokens
    tokens = {i: (token.content, token.lstrip, token.rstrip, token.single_word) for i, token in added.items()}
    deciding = (model.entries, tokens, config.named_tokens, config.subword_tokenizer_type, bool(config.do_lower_case))
    return text_checksum(json.dumps(deciding, sort_keys=True))


def ids_checksum_in(folder: Path) -> str | None:
    """None if the folder holds no tokenizer."""
    try:
        return ids_checksum(*read_folder(ModelFiles(folder, HubOptions()), {}, has_word=True))
    except (OSError, ValueError):
        return None


def remove_stale_export(folder: Path) -> None:
    """After a save. Servers read a folder's export in place of its tokenizer, so the two must not differ."""
    record = json_object_in(folder / checksums.EXPORT_RECORD)
    if not record or record.get(EXPORTED_IDS, "") == ids_checksum_in(folder):
        return
    exported, saved = checksums.exported_files(folder), checksums.saved_files(folder / CONFIG_FILE)
    if not saved:  # the save had a prefix, and left these settings alone
        return
    if exported.get(EXPORT_FILE, True):
        for name, is_unchanged in exported.items():
            if is_unchanged and name not in saved:
                (folder / name).unlink()
        notice = f"removed the export in {folder}, which would give other ids for raw text than this tokenizer."
    else:
        notice = f"{folder / EXPORT_FILE} gives other ids than this tokenizer, and stays because it was edited."
    logging.getLogger("jatok").warning(f"jatok: {notice}")


@contextmanager
def saving_into(folder: Path) -> Iterator[Path]:
    """A folder to fill, as for `atomic_folder`. Files of an earlier save that stay are still known to be jatok's."""
    with dictionaries.replacing_in(folder) as partial:
        yield partial
        earlier = checksums.saved_files(folder / CONFIG_FILE).items()
        staying = [folder / name for name, is_unchanged in earlier if is_unchanged and not (partial / name).exists()]
        if staying and (partial / CONFIG_FILE).is_file():
            record_checksums(partial / CONFIG_FILE, staying)
    remove_stale_export(folder)


def write_folder(output: PathName, config: Config, model: SubwordModel, words: object = None) -> None:
    """With the word tokenizer, the folder also gets the dictionaries that its settings name."""
    config, files = without_paths(config, words)
    with saving_into(on_disk(output)) as partial:
        dictionaries.write_files(partial, files)
        write_settings(partial / CONFIG_FILE, config.to_json())
        (model_file := partial / subword_type(config.subword_tokenizer_type).file_name).write_bytes(model.to_bytes())
        record_checksums(partial / CONFIG_FILE, [model_file])
