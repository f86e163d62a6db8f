"""Writes tokenizer folders with a record of what jatok put there, and recognises them by it."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from jatok.pretrained import checksums
from jatok.pretrained.config import Config
from jatok.pretrained.files import HubOptions, ModelFiles
from jatok.pretrained.folder import CONFIG_FILE, load_folder
from jatok.pretrained.words import without_paths
from jatok.storage.atomic import atomic_folder, write_files
from jatok.storage.destination import Destination, OutputFormat, as_folder
from jatok.storage.folders import DiskFolder, Folder
from jatok.storage.locations import PathName, require_local_path
from jatok.subword.choices import MODEL_FILES, subword_type
from jatok.subword.vocabulary import SubwordModel
from jatok.system.hashing import text_checksum
from jatok.system.json_object import JsonMapping, read_json
from jatok.system.messages import notify
from jatok.word import store
from jatok.word.mecab.opening import FOLDER_FILES

EXPORT_FILE = "tokenizer.json"
EXPORTED_IDS = "ids of raw text"  # in an export's record, the `ids_checksum` of a tokenizer that it may stand beside
# jatok or transformers reads each of these, so one that is left from another tokenizer could change the ids.
_TOKENIZER_FILES = (
    *MODEL_FILES,
    CONFIG_FILE,
    "added_tokens.json",
    "special_tokens_map.json",
    EXPORT_FILE,
    checksums.EXPORT_RECORD,
)


def write_dictionaries(folder: Path, config: Config, word_tokenizer: object) -> tuple[Config, list[Path]]:
    """Writes the files that a word tokenizer needs. Returns the settings that name them, and their paths."""
    config, files = without_paths(config, word_tokenizer)
    sudachi = config.sudachi_kwargs or config.unused_settings.get("sudachipy_kwargs") or {}
    if any("/" in name or name in (sudachi.get("sudachi_dict_type"), sudachi.get("dict_type")) for name in files):
        notify("this folder gets a copy of your system dictionary. Check its licence before you publish the folder.")
    write_files(folder, files)
    return config, [folder / name for name in files]


def write_settings(path: Path, settings: JsonMapping) -> None:
    path.write_bytes(f"{json.dumps(settings, ensure_ascii=False, indent=2, sort_keys=True)}\n".encode())


def record_checksums(config_file: Path, others: Iterable[Path]) -> None:
    """Adds to a saved settings file its own checksum, and those of other files."""
    settings = read_json(config_file)
    recorded = settings.get(checksums.SETTINGS_KEY, {}) | checksums.checksums_of([config_file, *others])
    write_settings(config_file, settings | {checksums.SETTINGS_KEY: recorded})


def ids_checksum(config: Config, model: SubwordModel) -> str:
    """A checksum that is equal for two character models whose exports give the same ids."""
    added = config.with_special_tokens_added(model).added_tokens
    tokens = {i: (token.content, token.lstrip, token.rstrip, token.single_word) for i, token in added.items()}
    deciding = (model.entries, tokens, config.named_tokens, config.subword_tokenizer_type, bool(config.do_lower_case))
    return text_checksum(json.dumps(deciding, sort_keys=True))


def ids_checksum_in(folder: Path) -> str | None:
    """The `ids_checksum` of the tokenizer in a folder. None if it holds none."""
    try:
        return ids_checksum(*load_folder(ModelFiles(folder, HubOptions()), {}, has_word=True)[:2])
    except (OSError, ValueError):
        return None


def remove_stale_export(path: Path) -> None:
    """Removes an export that gives other ids than the tokenizer just saved there, as servers would read it instead."""
    exported = checksums.of_export(folder := DiskFolder(path))
    if not exported or exported.get(EXPORTED_IDS, "") == ids_checksum_in(path):
        return
    if not (saved := checksums.of_save(folder, CONFIG_FILE)):  # the save had a prefix, and left these settings alone
        return
    unchanged = checksums.unchanged_files(folder, exported)
    if EXPORT_FILE not in unchanged and (path / EXPORT_FILE).exists():
        notify(f"{path / EXPORT_FILE} gives other ids than this tokenizer, and stays because it was edited.")
        return
    for name in unchanged - saved.keys():
        folder.delete(name)
    notify(f"removed the export in {path}, which would give other ids for raw text than this tokenizer.")


def _dictionaries_named_in(folder: Folder, config_file: str) -> set[str]:
    return set(store.content_names_in((folder.read(config_file) or b"").decode(errors="replace")))


def _files_of_dictionaries(folder: Folder, names: set[str]) -> set[str]:
    """The files that may go with the folder's tokenizer, of the dictionaries that it names.

    One that was edited stays. So does one that is shared: transformers can save several tokenizers into one folder,
    each with a prefix.
    """
    for other in folder.sizes():
        if other.endswith(CONFIG_FILE) and other != CONFIG_FILE:
            names = names - _dictionaries_named_in(folder, other)
    files = set()
    for name in names:
        place = folder.place_of(name)  # behind a URL, a dictionary is not downloaded just to be checked
        if isinstance(place, str) or store.matches_its_name(place) or (place.is_dir() and not place.is_symlink()):
            files |= {name} if "." in name else {f"{name}/{part}" for part in FOLDER_FILES}
    return files


@contextmanager
def saving_into(path: Path) -> Iterator[Path]:
    """A folder to fill for `save_pretrained`, which writes over any file as transformers does.

    The dictionaries and the export that fitted only the old tokenizer are removed. Other files of the earlier save
    stay, and are still known to be jatok's.
    """
    folder = DiskFolder(path)
    configs = [name for name in folder.sizes() if name.endswith(CONFIG_FILE)]
    before = {name for config in configs for name in _dictionaries_named_in(folder, config)}
    with atomic_folder(path) as staged:
        yield staged
        earlier = checksums.of_save(folder, CONFIG_FILE)
        staying = checksums.unchanged_files(folder, {n: earlier[n] for n in earlier.keys() - os.listdir(staged)})
        if staying and (staged / CONFIG_FILE).is_file():
            record_checksums(staged / CONFIG_FILE, (path / name for name in staying))
    for name in _files_of_dictionaries(folder, before - _dictionaries_named_in(folder, CONFIG_FILE)):
        with suppress(OSError):
            folder.delete(name)
    remove_stale_export(path)


def write_folder(output: PathName, config: Config, model: SubwordModel, word_tokenizer: object = None) -> None:
    """Saves a tokenizer. Given its word tokenizer, the folder also gets the dictionaries that its settings name."""
    with saving_into(require_local_path(output)) as staged:
        config, _ = write_dictionaries(staged, config, word_tokenizer)
        write_settings(staged / CONFIG_FILE, config.to_json())
        (model_file := staged / subword_type(config.subword_tokenizer_type).file_name).write_bytes(model.to_bytes())
        record_checksums(staged / CONFIG_FILE, [model_file])


class TokenizerFormat(OutputFormat[None]):
    """Recognises a saved tokenizer by the checksums in its settings."""

    record_file = CONFIG_FILE

    def covers(self, name: str) -> bool:
        return name.lower() in _TOKENIZER_FILES or store.is_content_name(name)

    def recognise(self, folder: Folder, name: str) -> None:
        if store.is_content_name(name):  # a dictionary is named by its content, so one of that name is the same file
            return
        saved = checksums.of_save(folder, CONFIG_FILE)
        # An export goes with its tokenizer, but one that stands alone is being served.
        recorded = saved if name in saved or not saved else checksums.of_export(folder)
        checksums.recognise(folder, name, recorded, "a tokenizer that jatok saved")

    def replaced_files(self, folder: Folder, earlier: Mapping[str, None]) -> set[str]:
        dictionaries = _files_of_dictionaries(folder, _dictionaries_named_in(folder, CONFIG_FILE))
        return {name for name in earlier if name in _TOKENIZER_FILES} | dictionaries


def tokenizer_destination(output: PathName, force: bool) -> Destination[None]:
    """Where a job will save the tokenizer that it makes. Raises now if it could not."""
    destination = Destination(as_folder(output), TokenizerFormat(), force)
    destination.check()
    return destination


def save_to(destination: Destination[None], save_pretrained: Callable[[Path], object]) -> None:
    """Saves a job's tokenizer, over nothing but another one that jatok saved."""
    had_export = destination.folder.size_of(EXPORT_FILE) is not None
    with destination.replacing() as staged:
        save_pretrained(staged)
    if had_export:
        notify(f"removed the export in {destination.folder}, which belonged to the tokenizer that was replaced.")
