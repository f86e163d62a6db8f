"""The one path from text to rows of ids, behind every interface."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

from jatok.added_tokens import AddedTokens
from jatok.config import Config
from jatok.decoder import Decoder
from jatok.flat.pool import Pool
from jatok.limits import as_plain_text
from jatok.loader import chunk_ends, load_samples
from jatok.options import EncodeOptions
from jatok.rows import Rows
from jatok.subword import SubwordModel, SubwordTokenizer, subword_type
from jatok.threads import map_in_threads
from jatok.vocabulary import Vocabulary
from jatok.word import WordTokenizer

R = TypeVar("R")

_WORKSPACES = Pool(Rows)
_LARGEST_KEPT = 1 << 20  # numbers in a buffer; the workspace of a huge text is freed


class Pipeline:
    """Does not change once it is made, so threads can share it."""

    def __init__(self, config: Config, model: SubwordModel, words: WordTokenizer) -> None:
        self.config = config
        self.model = model
        self.words = words
        self.special_tokens = config.special_tokens
        self.vocabulary = Vocabulary(model.entries, config.added_tokens, config.named_tokens.get("unk_token", ""))
        self.added_tokens = AddedTokens(config.added_tokens, config.do_lower_case)
        self.model_subwords = subword_type(config.subword_tokenizer_type).create(self.vocabulary, model.library_file)
        self.subwords = self.model_subwords if config.do_subword_tokenize else SubwordTokenizer(self.vocabulary)
        self._cls_id, self._sep_id = (self.named_id(name, missing=-1) for name in ("cls_token", "sep_token"))

    def __reduce__(self) -> tuple[Any, ...]:
        return Pipeline, (self.config, self.model, self.words)

    def named_id(self, name: str, missing: int) -> int:
        token = self.config.named_tokens.get(name)
        return missing if token is None else self.vocabulary.id_or_unk(token)

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(self.model_subwords, self.special_tokens)

    def run(
        self,
        texts: Sequence[Any],
        pairs: Sequence[Any] | None,
        options: EncodeOptions,
        read: Callable[[Rows], R],
        aligned: bool = False,
    ) -> R:
        """Encodes a few texts in this thread. `read` must copy what it wants from the rows."""
        if options.add_special_tokens and (self._cls_id < 0 or self._sep_id < 0):
            raise ValueError("This tokenizer has no cls_token or sep_token. Pass add_special_tokens=False.")
        rows = _WORKSPACES.take()
        rows.reset(aligned)
        sheet = rows.sheet
        subwords = self.subwords
        sheet.words_are_given = options.words_are_given
        if options.max_length and subwords.is_kernel and options.window_stride is None and not options.keep_end:
            sheet.words_wanted = min(options.max_length + 1, 1 << 30)

        added_tokens = None if options.split_special_tokens else self.added_tokens
        load_samples(rows, texts, pairs, self.words.normalizer(), added_tokens)
        if aligned or subwords.needs_word_ends:
            self.words.split(sheet, self.special_tokens)
        else:
            self.words.split_roughly(sheet, self.special_tokens)
        subwords.split(sheet)
        rows.arrange(options, self._cls_id, self._sep_id)

        result = read(rows)
        if sheet.chars.capacity <= _LARGEST_KEPT and rows.values.capacity <= _LARGEST_KEPT:
            _WORKSPACES.give_back(rows)
        return result

    def tokenize(self, text: str, options: EncodeOptions) -> list[str]:
        return self.run((as_plain_text(text),), None, options, self._read_tokens)

    def _read_tokens(self, rows: Rows) -> list[str]:
        return self.subwords.tokens(rows.sheet)


def map_chunks(
    encode: Callable[[Sequence[Any], Sequence[Any] | None], R],
    texts: Sequence[Any],
    pairs: Sequence[Any] | None,
    threads: int | None,
) -> Iterator[R]:
    """Calls `encode` on chunks of a batch, in several threads. There is at least one chunk."""
    if pairs is not None and len(pairs) != len(texts):
        raise ValueError(f"There are {len(texts)} texts but {len(pairs)} second texts. Pass one for each.")
    chunks = [slice(*ends) for ends in pairwise([0, *chunk_ends(texts, pairs)])]
    return map_in_threads(lambda chunk: encode(texts[chunk], pairs and pairs[chunk]), chunks, threads)
