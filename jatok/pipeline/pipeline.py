"""The one path from text to rows of ids, behind every interface."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TypeVar

from jatok.flat.pool import Pool
from jatok.pipeline.chunks import BatchTexts, Chunk
from jatok.pipeline.columns import NONE, Column
from jatok.pipeline.decoder import Decoder
from jatok.pipeline.options import EncodeOptions, round_up
from jatok.pipeline.workspace import Workspace
from jatok.pretrained.config import Config
from jatok.subword.base import SubwordTokenizer
from jatok.subword.choices import subword_type
from jatok.subword.vocabulary import SubwordModel, Vocabulary
from jatok.system.threads import map_in_threads, thread_count
from jatok.text.added_tokens import AddedTokens
from jatok.text.limits import as_plain_text
from jatok.word.base import WordTokenizer
from jatok.word.snapshot import WordTokenizerSnapshot
from jatok.word.user_words import check_for_character_model

R = TypeVar("R")

_CHUNK_CHARS = 1 << 15  # enough to hide the cost of a call, and few enough to stay in the processor's cache
_FEWEST_FOR_A_THREAD = 1 << 13  # characters, whose words take several times as long as starting one
# A call borrows a workspace for each chunk, and gives it back once it has been read.
_WORKSPACES = Pool(Workspace)
_MOST_KEPT = 32
_LARGEST_KEPT = 1 << 19  # numbers in a buffer; the workspace of a huge text is freed
_NO_CHUNK = Chunk()


class Pipeline:
    """A tokenizer's stages, ready to run. Its results never change once it is made, so threads can share it.

    Callers pass texts and a function `read`. The pipeline cuts the texts into chunks, encodes them in
    threads, calls `read` with the workspace of each in order, and returns what it gave. The workspace
    is then used again, so `read` must copy what it keeps.
    """

    def __init__(self, config: Config, model: SubwordModel, word_tokenizer: WordTokenizer) -> None:
        if config.cuts_into_characters:
            check_for_character_model(word_tokenizer)
        self.config = config
        self.model = model
        self.word_tokenizer = word_tokenizer
        self._snapshot = WordTokenizerSnapshot(word_tokenizer)
        self.special_tokens = config.special_tokens
        self.vocabulary = Vocabulary(model, config.added_tokens, config.named_tokens.get("unk_token", ""))
        self._added_as_written = AddedTokens(config.added_tokens, False)
        self._added_in_any_case = AddedTokens(config.added_tokens, True) if config.do_lower_case else None
        self.model_subwords = subword_type(config.subword_tokenizer_type).create(self.vocabulary, config.max_word_chars)
        self.subwords = self.model_subwords if config.do_subword_tokenize else SubwordTokenizer(self.vocabulary)
        self._decoder: Decoder | None = None
        # Set when a result's offsets or tokens are read. A program that does so for one text is likely to for the next,
        # so the next small call works them out at once, and spares encoding its text twice.
        self.expects_details = False
        sep_id = self.named_id("sep_token")
        self.frame_ids = Column(
            cls=self.named_id("cls_token"), first_sep=sep_id, second_sep=sep_id, padding=self.named_id("pad_token")
        )

    @staticmethod
    def for_words(config: Config, word_tokenizer: WordTokenizer) -> "Pipeline":
        """A pipeline to `segment` with, whose vocabulary is only the special tokens."""
        model = SubwordModel(config.special_tokens)
        config = replace(config, subword_tokenizer_type="character", do_subword_tokenize=False)
        return Pipeline(config.with_special_tokens_added(model), model, word_tokenizer)

    def __reduce__(self) -> tuple[object, ...]:
        return Pipeline, (self.config, self.model, self.word_tokenizer)

    def named_id(self, name: str) -> int:
        """The id of a token such as "cls_token", or NONE if this tokenizer has none."""
        token = self.config.named_tokens.get(name)
        return NONE if token is None else self.vocabulary.id_or_unk(token)

    def options(
        self, add_special_tokens: bool = True, max_length: int | None = None, aligned: bool = False
    ) -> EncodeOptions:
        """Options that follow this tokenizer's settings."""
        keep_end, splits = self.config.truncation_side == "left", self.config.split_special_tokens
        return EncodeOptions(
            add_special_tokens, max_length, keep_end=keep_end, split_special_tokens=splits, aligned=aligned
        )

    @property
    def decoder(self) -> Decoder:
        if self._decoder is None:
            self._decoder = Decoder(self.model_subwords, self.special_tokens, self.config.clean_up_tokenization_spaces)
        return self._decoder

    def encode(
        self,
        read: Callable[[Workspace], R],
        texts: BatchTexts,
        pairs: Sequence[object] | None,
        options: EncodeOptions,
        threads: int | None = 1,
    ) -> list[R]:
        """Runs every stage. There is always at least one chunk. `threads=None` takes every core."""
        if options.add_special_tokens and NONE in (self.frame_ids.cls, self.frame_ids.first_sep):
            raise ValueError("This tokenizer has no cls_token or sep_token. Pass `add_special_tokens=False`.")
        chunks = self._chunks(texts, pairs, options, _CHUNK_CHARS)
        first = chunks[0]
        if first.size >= 2 * _FEWEST_FOR_A_THREAD and len(texts) > 1 and self.subwords.needs_word_ends:
            size = sum([chunk.size for chunk in chunks])
            share = size // min(thread_count(threads), size // _FEWEST_FOR_A_THREAD) + 1
            if share < min(size, _CHUNK_CHARS):  # with the usual chunks, some threads would have little or nothing
                chunks = self._chunks(texts, pairs, options, share)
        return self._run(read, chunks, threads, True)

    def segment(self, read: Callable[[Workspace], R], texts: Sequence[object], options: EncodeOptions) -> list[R]:
        """Like `encode`, but stops after the word tokenizer. A workspace then has words, and no tokens or rows."""
        return self._run(read, self._chunks(texts, None, options, _CHUNK_CHARS), 1, False)

    def encode_again(self, read: Callable[[Workspace], R], chunk: Chunk) -> R:
        """Encodes a chunk as before, and this time keeps each token's place in its text."""
        return self._read(read, self._work(chunk, True, True))

    def tokenize(self, text: str, options: EncodeOptions) -> list[str]:
        """The tokens of one text."""
        workspace = self._work_on_one(text, options, True)
        tokens = self.subwords.tokens(workspace.buffers)
        self._release(workspace)
        return tokens

    def segment_one(self, read: Callable[[Workspace], R], text: str, options: EncodeOptions) -> R:
        """`segment` for one text."""
        return self._read(read, self._work_on_one(text, options, False))

    def _work_on_one(self, text: str, options: EncodeOptions, to_rows: bool) -> Workspace:
        """Leaves out the lists that a batch needs, as programs call for one word or sentence at a time."""
        chunk = self._new_chunk(self._current_snapshot(), options)
        chunk.take((text if type(text) is str else as_plain_text(text),), None, 0, _CHUNK_CHARS)
        return self._work(chunk, to_rows, False)

    def token_lists(self, workspace: Workspace) -> list[list[str]]:
        """A `read` that gives each text's tokens as strings, without [CLS] and [SEP] and not truncated."""
        tokens = self.subwords.tokens(workspace.buffers)
        return [tokens[begin:end] for begin, end in pairwise([0, *workspace.buffers.sequence_ends.copy().tolist()])]

    @property
    def added_tokens(self) -> AddedTokens:
        return self._added_for(self._current_snapshot())

    def _added_for(self, snapshot: WordTokenizerSnapshot) -> AddedTokens:
        """The finder of added tokens. A program that stops the words' lower-casing stops that of these too."""
        if self._added_in_any_case is not None and snapshot.lower_cases():
            return self._added_in_any_case
        return self._added_as_written

    def _current_snapshot(self) -> WordTokenizerSnapshot:
        snapshot = self._snapshot
        if not snapshot.is_current():
            snapshot = self._snapshot = WordTokenizerSnapshot(self.word_tokenizer)
        return snapshot

    def _new_chunk(self, snapshot: WordTokenizerSnapshot, options: EncodeOptions) -> Chunk:
        chunk = Chunk.__new__(Chunk)
        chunk.pipeline = self
        chunk.snapshot = snapshot
        chunk.options = options
        return chunk

    def _chunks(
        self, texts: BatchTexts, pairs: Sequence[object] | None, options: EncodeOptions, size: int
    ) -> list[Chunk]:
        if pairs is not None and len(pairs) != len(texts):
            raise ValueError(f"There are {len(texts)} texts but {len(pairs)} second texts. Pass one for each.")
        snapshot = self._current_snapshot()
        chunks: list[Chunk] = []
        taken = 0
        while not chunks or taken < len(texts):
            chunk = self._new_chunk(snapshot, options)
            taken = chunk.take(texts, pairs, taken, size)
            chunks.append(chunk)
        return chunks

    def _run(self, read: Callable[[Workspace], R], chunks: list[Chunk], threads: int | None, to_rows: bool) -> list[R]:
        first = chunks[0]
        options = first.options
        done: Iterable[Workspace]
        if len(chunks) == 1 and (threads is None or threads == 1):
            with_details, self.expects_details = self.expects_details, False
            done = [self._work(first, to_rows, with_details)]
        else:
            done = map_in_threads(partial(self._work, to_rows=to_rows, with_details=False), chunks, threads)
        if options.pad_to_longest:  # no chunk can be padded until the longest row of all is known
            done = list(done)
            width = round_up(max([workspace.longest for workspace in done]), options.pad_to_multiple_of)
            for workspace in done:
                workspace.pad(width, options.pad_left)
        return [self._read(read, workspace) for workspace in done]

    def _work(self, chunk: Chunk, to_rows: bool, with_details: bool) -> Workspace:
        """Runs the stages on one chunk, up to words or `to_rows`. `with_details` keeps offsets whatever the options."""
        options, snapshot = chunk.options, chunk.snapshot
        workspace = _WORKSPACES.take()
        workspace.start(chunk, with_details or not snapshot.is_repeatable)
        buffers = workspace.buffers
        buffers.words_are_given = options.words_are_given
        if options.max_length and self.subwords.is_kernel and options.window_stride is None and not options.keep_end:
            # Each word gives a token, so the words after these would only be truncated away.
            buffers.words_wanted = min(options.max_length + 1, 1 << 30)

        added = None if options.split_special_tokens else self._added_for(snapshot)
        chunk.load(buffers, workspace.raw, workspace.sequence_counts, snapshot.normalizer(), added)
        buffers.has_word_ends = buffers.aligned or self.subwords.needs_word_ends or not to_rows
        snapshot.split(buffers, self.special_tokens)
        if to_rows:
            self.subwords.split(buffers)
            workspace.arrange(options, self.frame_ids)
            if chunk.width or options.pad_to:
                workspace.pad(chunk.width or round_up(options.pad_to, options.pad_to_multiple_of), options.pad_left)
        return workspace

    def _read(self, read: Callable[[Workspace], R], workspace: Workspace) -> R:
        result = read(workspace)
        self._release(workspace)
        return result

    def _release(self, workspace: Workspace) -> None:
        workspace.chunk = _NO_CHUNK  # an idle workspace must not keep the caller's texts alive
        if workspace.capacity() <= _LARGEST_KEPT and len(_WORKSPACES.idle) < _MOST_KEPT:
            _WORKSPACES.give_back(workspace)
