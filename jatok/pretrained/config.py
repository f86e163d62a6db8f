"""A tokenizer's settings, as tokenizer_config.json holds them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from types import UnionType
from typing import Any

from jatok.pretrained import checksums, sudachitra
from jatok.subword.choices import subword_type
from jatok.subword.vocabulary import MAX_ID, MAX_WORD_CHARS, SubwordModel, next_free_id
from jatok.system.arguments import check_choice
from jatok.system.json_object import JsonMapping, JsonObject
from jatok.text.added_tokens import AddedToken
from jatok.word.base import WordTokenizer

BERT_SPECIAL_TOKENS = {
    "unk_token": "[UNK]",
    "sep_token": "[SEP]",
    "pad_token": "[PAD]",
    "cls_token": "[CLS]",
    "mask_token": "[MASK]",
}
TOKENIZER_CLASS = "BertJapaneseTokenizer"
CUSTOM_WORDS = "custom:"  # then a class name, as the `word_tokenizer_type` of a word tokenizer that is not ours
# These describe one load or one save, or transformers fills them in again.
_NOT_SETTINGS = {
    checksums.SETTINGS_KEY,
    "added_tokens_decoder",
    "additional_special_tokens",
    "backend",
    "extra_special_tokens",
    "is_local",
    "local_files_only",
    "model_specific_special_tokens",
    "name_or_path",
    "special_tokens_map_file",
    "special_tokens_pattern",
    "spm_file",
    "token_type_ids_include_special_tokens",
    "token_type_ids_pattern",
    "tokenizer_class",
    "tokenizer_file",
    "user_words",  # they are saved as a compiled dictionary
    "vocab_file",
}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_JSON_TYPES: dict[str, type | UnionType] = {
    "do_lower_case": int,
    "do_word_tokenize": int,
    "do_subword_tokenize": int,
    "word_tokenizer_type": str,
    "subword_tokenizer_type": str,
    "never_split": list | tuple | set,
    "mecab_kwargs": dict,
    "sudachi_kwargs": dict,
    "jumanpp_kwargs": dict,
    "model_max_length": int | float,
    "clean_up_tokenization_spaces": int,
    "split_special_tokens": int,
    "truncation_side": str,
    "dictionary_version": str,
}
SETTING_NAMES = (*_JSON_TYPES, *BERT_SPECIAL_TOKENS, "bos_token", "eos_token", "additional_special_tokens")


@dataclass(frozen=True)
class Config:
    """The fields down to `truncation_side` have transformers' names and defaults."""

    do_lower_case: bool = False
    do_word_tokenize: bool = True
    do_subword_tokenize: bool = True
    word_tokenizer_type: str = "basic"
    subword_tokenizer_type: str = "wordpiece"
    never_split: list[str] | None = None
    mecab_kwargs: JsonObject | None = None
    sudachi_kwargs: JsonObject | None = None
    jumanpp_kwargs: JsonObject | None = None
    model_max_length: int | None = None
    clean_up_tokenization_spaces: bool = False
    split_special_tokens: bool = False
    truncation_side: str = "right"

    dictionary_version: str | None = None  # of the dictionary that the vocabulary was trained with
    max_word_chars: int = MAX_WORD_CHARS  # programs set it on `subword_tokenizer`; as in transformers, it is not saved
    named_tokens: dict[str, str] = field(default_factory=BERT_SPECIAL_TOKENS.copy)
    other_special_tokens: tuple[str, ...] = ()
    added_tokens: dict[int, AddedToken] = field(default_factory=dict)
    unused_settings: JsonObject = field(default_factory=dict)  # kept for transformers, or sudachitra's

    @property
    def special_tokens(self) -> tuple[str, ...]:
        return (*self.named_tokens.values(), *self.other_special_tokens)

    @property
    def cuts_into_characters(self) -> bool:
        return bool(self.do_subword_tokenize) and self.subword_tokenizer_type == "character"

    @property
    def word_options(self) -> JsonObject:
        """`mecab_kwargs` or its like, for this word tokenizer."""
        if self.word_tokenizer_type == sudachitra.WORD_TYPE:
            return sudachitra.word_options(self.unused_settings)
        return vars(self).get(f"{self.word_tokenizer_type}_kwargs") or {}

    def with_words(self, type_name: str, options: JsonObject) -> "Config":
        changes: JsonObject = {"mecab_kwargs": None, "sudachi_kwargs": None, "jumanpp_kwargs": None}
        if f"{type_name}_kwargs" in changes:
            changes[f"{type_name}_kwargs"] = options
        if type_name == sudachitra.WORD_TYPE:
            changes["unused_settings"] = self.unused_settings | sudachitra.settings_of(options)
        if type_name == "none":
            return replace(self, do_word_tokenize=False, word_tokenizer_type="basic", **changes)
        return replace(self, do_word_tokenize=True, word_tokenizer_type=type_name, **changes)

    def with_word_tokenizer(self, words: WordTokenizer) -> "Config":
        """The settings that describe this object. Of one dictionary's releases, the recorded one stays."""
        is_ours = words.type_name is not None and type(words).__module__.startswith("jatok.")
        config = self.with_words(
            str(words.type_name) if is_ours else CUSTOM_WORDS + type(words).__name__, words.options()
        )
        version = words.dictionary_version()
        if version and self.dictionary_version and version.split()[0] == self.dictionary_version.split(" ")[0]:
            version = self.dictionary_version
        never_split = list(words.never_split) or None
        return replace(config, do_lower_case=words.do_lower_case, never_split=never_split, dictionary_version=version)

    def with_tokens(self, tokens: list[AddedToken], model: SubwordModel) -> "Config":
        """Adds tokens. One that the model or an earlier addition has keeps its id."""
        added = dict(self.added_tokens)
        ids = {token.content: token_id for token_id, token in added.items()}
        free_id = next_free_id(len(model.entries), added)
        for token in tokens:
            if self.do_lower_case and token.normalized and not token.special:
                token = token._replace(content=token.content.lower())
            if token.content:
                token_id = ids.setdefault(token.content, model.entry_ids.get(token.content, free_id))
                added[token_id] = token
                free_id += token_id == free_id
        specials = dict.fromkeys(t.content for t in tokens if t.special and t.content not in self.special_tokens)
        return replace(self, added_tokens=added, other_special_tokens=(*self.other_special_tokens, *specials))

    def with_special_tokens_added(self, model: SubwordModel) -> "Config":
        present = {token.content for token in self.added_tokens.values()}
        missing = [token for token in self.special_tokens if token not in present]
        return self.with_tokens([special_token(token) for token in missing], model) if missing else self

    def to_json(self) -> JsonObject:
        """What stock transformers 4.57 and 5.x both load."""
        settings = {name: getattr(self, name) for name in _JSON_TYPES}
        for name in ("model_max_length", "dictionary_version"):
            if settings[name] is None:
                del settings[name]
        if self.never_split is not None:
            settings["never_split"] = list(self.never_split)
        return {
            **self.unused_settings,
            **settings,
            **dict.fromkeys(BERT_SPECIAL_TOKENS),
            **self.named_tokens,
            **({"additional_special_tokens": list(self.other_special_tokens)} if self.other_special_tokens else {}),
            "added_tokens_decoder": {str(i): token._asdict() for i, token in sorted(self.added_tokens.items())},
            "tokenizer_class": TOKENIZER_CLASS,
        }


def special_token(content: str) -> AddedToken:
    return AddedToken(content, normalized=False, special=True)


def parse_token(value: object) -> AddedToken:
    """A special token's string, or any token's saved fields."""
    if isinstance(value, str):
        value = special_token(value)._asdict()
    if not isinstance(value, Mapping) or not isinstance(value.get("content"), str):
        raise ValueError(f"{value!r} is not a token")
    if _LONE_SURROGATE.search(value["content"]):
        raise ValueError(f"the token {value['content']!a} holds half of a surrogate pair, which no file can store")
    flags = {name: bool(value[name]) for name in AddedToken._fields[1:] if name in value}
    return AddedToken(value["content"], **{"normalized": not flags.get("special"), **flags})


def check_side(name: str, side: object) -> None:
    check_choice(name, side, ("left", "right"))


def length_limit(model_max_length: float | None) -> int | None:
    """transformers writes 1e30 for no limit."""
    return int(model_max_length) if model_max_length is not None and 0 <= model_max_length <= MAX_ID else None


def _typed(settings: JsonMapping, name: str, expected: type | UnionType) -> Any:
    value = settings.get(name)
    if value is not None and not isinstance(value, expected):
        raise ValueError(f"`{name}` cannot be {value!r}")
    return value


def parse_config(settings: JsonMapping) -> Config:
    """Reads the settings that any version of transformers saved."""
    settings = {"model_max_length": settings.get("max_len"), **settings}
    known = {name: value for name, kind in _JSON_TYPES.items() if (value := _typed(settings, name, kind)) is not None}
    subword_type(known.get("subword_tokenizer_type", Config.subword_tokenizer_type))
    for name in ("truncation_side", "padding_side"):
        check_side(name, settings.get(name) or "right")
    if not all(isinstance(word, str) for word in known.get("never_split", ())):
        raise ValueError("`never_split` must list strings")
    known["model_max_length"] = length_limit(known.get("model_max_length"))

    extra = _typed(settings, "extra_special_tokens", list | dict)
    named = dict.fromkeys(("bos_token", "eos_token")) | BERT_SPECIAL_TOKENS  # in the order that gives new ids
    named |= {name: value for name, value in settings.items() if _names_token(name, value)}
    named |= extra if isinstance(extra, dict) else {}
    others = extra if isinstance(extra, list) and extra else _typed(settings, "additional_special_tokens", list)
    added = _typed(settings, "added_tokens_decoder", dict) or {}
    if not all(key.isdecimal() and int(key) < MAX_ID for key in map(str, added)):
        raise ValueError(f"the ids of added tokens must be whole numbers below {MAX_ID}")
    ignored = _NOT_SETTINGS | {spec.name for spec in fields(Config)} | named.keys()
    return Config(
        **known,
        named_tokens={name: parse_token(value).content for name, value in named.items() if value is not None},
        other_special_tokens=tuple(parse_token(value).content for value in others or ()),
        added_tokens={int(key): parse_token(value) for key, value in added.items()},
        unused_settings={name: value for name, value in settings.items() if name not in ignored},
    )


def _names_token(name: str, value: object) -> bool:
    return name in BERT_SPECIAL_TOKENS or (name.endswith("_token") and isinstance(value, str | dict))
