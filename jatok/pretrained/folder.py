"""Reads tokenizer folders in the Hugging Face layout."""

from jatok.pretrained import dictionaries, sudachitra
from jatok.pretrained.config import Config, parse_config
from jatok.pretrained.files import ModelFiles
from jatok.pretrained.known import with_known_settings
from jatok.pretrained.words import lacks_character_setting, lacks_word_tokenizer, other_class
from jatok.subword.choices import subword_type
from jatok.subword.vocabulary import SubwordModel
from jatok.system.json_object import JsonMapping, read_json

CONFIG_FILE = "tokenizer_config.json"


def _old_added_tokens(config: Config, files: ModelFiles) -> dict[object, object]:
    """Before `added_tokens_decoder`, transformers kept added tokens in two other files. It still reads both."""
    added: dict[object, object] = {
        token_id: {"content": content, "special": content in config.special_tokens}
        for content, token_id in read_json(files.find("added_tokens.json")).items()
    }
    listed = read_json(files.find("tokenizer.json")).get("added_tokens")
    for token in listed if isinstance(listed, list) else ():
        added[token.get("id") if isinstance(token, dict) else None] = token
    return added


def _parse(settings: JsonMapping, files: ModelFiles) -> Config:
    try:
        return parse_config(settings)
    except ValueError as error:
        raise ValueError(f"Cannot use the {CONFIG_FILE} of {files.source}: {error}") from error


def read_folder(files: ModelFiles, overrides: JsonMapping, has_word: bool) -> tuple[Config, SubwordModel]:
    """`has_word` says that the caller brings a word tokenizer, so the folder need not name one."""
    settings = read_json(files.find(CONFIG_FILE))
    settings |= sudachitra.implied_settings(settings)
    if "added_tokens_decoder" not in settings:
        settings |= read_json(files.find("special_tokens_map.json"))
        settings["added_tokens_decoder"] = _old_added_tokens(_parse(settings | dict(overrides), files), files)
    if not has_word:
        overrides = dictionaries.with_saved_terms(settings, overrides, files)
    settings |= overrides
    kind = subword_type(_parse(settings, files).subword_tokenizer_type)
    is_chosen = has_word or overrides.get("word_tokenizer_type") or overrides.get("do_word_tokenize") is False
    if not is_chosen:
        _refuse_other_class(settings, files)
    model = kind.read(files.require(kind.file_name))
    sudachitra.check_vocabulary(settings, model)
    settings = with_known_settings(settings, model, has_word)
    if not has_word:
        settings |= dictionaries.located(settings, overrides, files)
    config = _parse(settings, files)
    _refuse_to_guess(settings, config, model, files, has_word)
    return config, model


def _refuse_other_class(settings: JsonMapping, files: ModelFiles) -> None:
    """As for AutoTokenizer, the model's config.json names the class if the tokenizer's own settings do not."""
    if name := other_class(settings if settings.get("tokenizer_class") else read_json(files.find("config.json"))):
        raise ValueError(
            f"{files.source} is for {name}, not BertJapaneseTokenizer, so jatok cannot tell how its model expects "
            "words to be cut. Load it with transformers, or name the word tokenizer with `word=`."
        )


def _refuse_to_guess(
    settings: JsonMapping, config: Config, model: SubwordModel, files: ModelFiles, has_word: bool
) -> None:
    """transformers fills these gaps with defaults, which for a Japanese model give wrong ids and no error."""
    if not has_word and lacks_word_tokenizer(settings):
        raise ValueError(
            f"{files.source} names no word tokenizer, and its vocabulary is not one that jatok knows. See which its "
            "model was trained with, and name it with `word=`: ipadic, unidic-lite, a dictionary folder or another."
        )
    if lacks_character_setting(settings, model):
        raise ValueError(
            f"The vocabulary of {files.source} holds only single characters, but its {CONFIG_FILE} does not say "
            """that it is a character model. Add "subword_tokenizer_type": "character" there (or "wordpiece")."""
        )
    has_unk = model.unk_id is not None or "[UNK]" in model.entry_ids or config.added_tokens
    if "unk_token" not in settings and not has_unk:
        raise ValueError(
            f"The vocabulary of {files.source} has no [UNK], and its {CONFIG_FILE} names no other special tokens. "
            "Add unk_token, cls_token, sep_token, pad_token and mask_token there."
        )
