"""Writes tokenizer folders, with a record of what jatok put there."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from jatok.pretrained import checksums, dictionaries
from jatok.pretrained.config import Config
from jatok.pretrained.files import HubOptions, ModelFiles
from jatok.pretrained.folder import CONFIG_FILE, read_folder, read_json
from jatok.pretrained.words import without_paths
from jatok.subword.choices import subword_type
from jatok.subword.vocabulary import SubwordModel
from jatok.system.json_object import JsonMapping
from jatok.system.locations import PathName, on_disk


def write_settings(path: Path, settings: JsonMapping) -> None:
    path.write_bytes(f"{json.dumps(settings, ensure_ascii=False, indent=2, sort_keys=True)}\n".encode())


def record_checksums(config_file: Path, others: Iterable[Path]) -> None:
    settings = read_json(config_file)
    recorded = settings.get(checksums.SETTINGS_KEY, {}) | checksums.checksums_of([config_file, *others])
    write_settings(config_file, settings | {checksums.SETTINGS_KEY: recorded})


def what_is_exported(config: Config, model: SubwordModel) -> tuple[object, ...]:
    """Equal for two character models whose exports give the same ids."""
    added = config.with_special_tokens_added(model).added_tokens
    tokens = {i: (token.content, token.lstrip, token.rstrip, token.single_word) for i, token in added.items()}
    return tuple(model.entries), tokens, config.named_tokens, config.subword_tokenizer_type, bool(config.do_lower_case)


def what_is_exported_from(folder: Path) -> tuple[object, ...] | None:
    """None if the folder holds no tokenizer."""
    try:
        return what_is_exported(*read_folder(ModelFiles(folder, HubOptions()), {}, has_word=True))
    except (OSError, ValueError):
        return None


@contextmanager
def removing_stale_export(folder: Path) -> Iterator[None]:
    """Around a save. Servers read a folder's export in place of its tokenizer, so the two must not differ."""
    exported = checksums.exported_files(folder)
    before = what_is_exported_from(folder) if exported else None
    yield
    if not exported or before == what_is_exported_from(folder):
        return
    if edited := [name for name, is_unchanged in exported.items() if not is_unchanged]:
        notice = f"{folder / edited[0]} was exported for the old tokenizer, and stays because it was edited. Remove it."
    else:
        notice = f"removed the export in {folder}, which had the old tokenizer's ids."
        for name, is_unchanged in checksums.exported_files(folder).items():
            if is_unchanged:  # and so not one that this save has written
                (folder / name).unlink()
    logging.getLogger("jatok").warning(f"jatok: {notice}")


@contextmanager
def saving_into(folder: Path) -> Iterator[Path]:
    """A folder to fill, as for `atomic_folder`. Files of an earlier save that stay are still known to be jatok's."""
    with removing_stale_export(folder), dictionaries.saving_into(folder) as partial:
        yield partial
        earlier = checksums.saved_files(folder / CONFIG_FILE).items()
        staying = [folder / name for name, is_unchanged in earlier if is_unchanged and not (partial / name).exists()]
        if staying and (partial / CONFIG_FILE).is_file():
            record_checksums(partial / CONFIG_FILE, staying)


def write_folder(output: PathName, config: Config, model: SubwordModel, words: object = None) -> None:
    """With the word tokenizer, the folder also gets the dictionaries that its settings name."""
    config, files = without_paths(config, words)
    with saving_into(on_disk(output)) as partial:
        dictionaries.write_files(partial, files)
        write_settings(partial / CONFIG_FILE, config.to_json())
        (model_file := partial / subword_type(config.subword_tokenizer_type).file_name).write_bytes(model.to_bytes())
        record_checksums(partial / CONFIG_FILE, [model_file])
