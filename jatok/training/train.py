"""Trains a vocabulary. The same corpus always gives the same bytes."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from jatok.corpus.in_memory import TextCorpus, as_table
from jatok.corpus.options import ReadArguments, ReadOptions, read_options
from jatok.corpus.reader import Corpus, FileCorpus, no_text
from jatok.corpus.sources import CorpusInput, as_corpus
from jatok.parallel.runner import Progress, Runner
from jatok.pipeline.pipeline import Pipeline
from jatok.pretrained.config import Config
from jatok.pretrained.saving import save_to, tokenizer_destination
from jatok.storage.locations import PathName
from jatok.system.arguments import Unpack
from jatok.system.forks import computed_once
from jatok.system.json_object import JsonMapping
from jatok.system.messages import notify_once
from jatok.tokenizer import Tokenizer, pipeline_of
from jatok.training.algorithms import TRAINERS
from jatok.training.counting import count_words, uses_by_id
from jatok.training.inputs import TrainerInput, initial_characters, within_limit
from jatok.training.options import ALGORITHMS, DEFAULT_MAX_LENGTH, Algorithm, Score, TrainOptions
from jatok.word.base import WordTokenizer
from jatok.word.choices import WordChoice, word_tokenizer
from jatok.word.terms.lists import UserWords, load_terms
from jatok.word.user_words import check_for_character_model, with_user_words

_FIRST_IDS = ("pad_token", "unk_token", "cls_token", "sep_token", "mask_token")


class TrainingSummary(NamedTuple):
    """How a new tokenizer does on the corpus that it was trained on."""

    tokens_per_word: float
    unk_rate: float  # the share of tokens that are [UNK]


@dataclass(frozen=True)
class Trained:
    tokenizer: Tokenizer
    word_counts: Mapping[str, int]

    @computed_once
    def summary(self) -> TrainingSummary:
        own = pipeline_of(self.tokenizer)
        counts = {word: count for word, count in self.word_counts.items() if not word.isspace()}
        uses = uses_by_id(own.config, own.model, counts)
        return TrainingSummary(
            float(uses.sum() / sum(counts.values())), float(uses[own.vocabulary.unk_id] / uses.sum())
        )


def train(corpus: Corpus, segmenter: WordTokenizer, options: TrainOptions, runner: Runner, base: Config) -> Trained:
    """Counts the corpus's words, and learns a vocabulary from the counts. `base` names the special tokens."""
    if segmenter.do_lower_case and segmenter.type_name in ("basic", "none"):
        cause = "would strip dakuten" if segmenter.type_name == "basic" else "does nothing"
        raise ValueError(f"Lower-casing with `word={segmenter.type_name!r}` {cause}. Use MeCab or Sudachi.")
    if options.algorithm == "character":
        check_for_character_model(segmenter)  # before the work is done, not after
    first = [base.named_tokens.get(name) or Config().named_tokens[name] for name in _FIRST_IDS]
    specials = list(dict.fromkeys((*first, *base.special_tokens, *options.special_tokens)))
    named = base.named_tokens | dict(zip(_FIRST_IDS, first, strict=True))
    config = Config(
        subword_tokenizer_type=ALGORITHMS[options.algorithm],
        named_tokens=named,
        model_max_length=options.max_length,
        other_special_tokens=tuple(token for token in specials if token not in named.values()),
    ).with_word_tokenizer(segmenter)
    named_characters, dictionary_characters = initial_characters(options, segmenter)

    word_counts = count_words(corpus, Pipeline.for_words(config, segmenter), runner)
    if all(map(str.isspace, word_counts)):
        raise no_text()

    reserved = [*specials, *(f"[unused{number}]" for number in range(options.unused_tokens))]
    initial = within_limit(named_characters, dictionary_characters, word_counts, options.alphabet_limit)
    given = TrainerInput(word_counts, options, reserved, initial, has_words=segmenter.type_name != "none")
    trained = Trained(Tokenizer(config, TRAINERS[options.algorithm](given), segmenter), word_counts)
    _report_shortfalls(trained, options)
    return trained


def _report_shortfalls(trained: Trained, options: TrainOptions) -> None:
    size = trained.tokenizer.vocab_size
    if size < options.size:
        if options.algorithm != "character":
            notify_once(
                f"The corpus gives {size:,} entries, not the usual {options.size:,}. More text would give more."
            )
    elif options.alphabet_limit is None and _lacks_characters(trained, options) and (rate := trained.summary.unk_rate):
        notify_once(
            f"{size:,} entries leave out the rarest characters, so {rate:.4%} of the corpus's tokens are [UNK]. "
            "Increase `vocab_size` to keep more."
        )


def _lacks_characters(trained: Trained, options: TrainOptions) -> bool:
    """Whether some character of the corpus has no entry. This is far quicker than encoding every word."""
    if options.algorithm == "byte-bpe" or options.byte_fallback:
        return False
    mark = "##" if options.algorithm in ("wordpiece", "bpe") else ""
    firsts, later = {word[0] for word in trained.word_counts}, set("".join(word[1:] for word in trained.word_counts))
    forms = {*firsts, *(mark + char for char in later)}
    return any(not form[-1].isspace() for form in forms - pipeline_of(trained.tokenizer).vocabulary.entry_ids.keys())


def _characters(initial_alphabet: PathName, encoding: str) -> str:
    if isinstance(initial_alphabet, os.PathLike):
        if not os.path.exists(initial_alphabet):
            raise FileNotFoundError(f"{initial_alphabet} does not exist. Check `initial_alphabet`.")
        file = FileCorpus.find([initial_alphabet], ReadOptions(encoding=encoding, input_format="text"))
        return "".join(text for block in file.blocks() for text in block.texts)
    return initial_alphabet


def train_tokenizer(
    corpus: CorpusInput,
    output: PathName | None = None,
    *,
    vocab_size: int | None = None,
    word: WordChoice = "unidic-lite",
    algorithm: Algorithm = "wordpiece",
    score: Score = "frequency",
    min_frequency: int = 1,
    alphabet_limit: int | None = None,
    initial_alphabet: PathName = "",
    dictionary_alphabet: bool = False,
    special_tokens: Sequence[str] = (),
    unused_tokens: int = 0,
    do_lower_case: bool = False,
    user_words: UserWords | None = None,
    user_words_column: str | int | None = None,
    user_words_encoding: str = "utf-8",
    byte_fallback: bool = False,
    dummy_prefix: bool = True,
    max_length: int = DEFAULT_MAX_LENGTH,
    force: bool = False,
    num_threads: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    on_summary: Callable[[TrainingSummary], object] | None = None,
    **reading: Unpack[ReadArguments],
) -> Tokenizer:
    """Trains a vocabulary on a corpus, and returns its tokenizer. The same corpus always gives the same vocabulary.

    Args:
        corpus: A path or URL, a list of them, an iterable of texts, or a table whose column `field` holds them.
        output: A folder to save the tokenizer in, as a path or a URL.
        vocab_size: The exact number of entries. By default 32,768 or as many as the corpus gives, and every character
            for `algorithm="character"`.
        word: The word tokenizer: a name such as "ipadic" or "sudachi-c", a dictionary's folder, or a `WordTokenizer`.
        algorithm: How words are cut into entries. With `word="none"`, "byte-bpe" splits by GPT-2's pattern, and decodes
            to the exact text.
        score: Which pair WordPiece merges next: the most frequent, or for "likelihood" the one with the highest
            count(ab) / (count(a) * count(b)). A tie goes to the earliest entries.
        min_frequency: Never merges a pair that is rarer than this. For a character model, leaves out rarer characters.
        alphabet_limit: The most characters to keep: the initial ones, and then the most frequent.
        initial_alphabet: Characters to keep even if the corpus lacks them, or the `Path` of a file of them.
        dictionary_alphabet: Keeps the characters of the word tokenizer's dictionary too.
        special_tokens: Special tokens beyond [PAD], [UNK], [CLS], [SEP] and [MASK].
        unused_tokens: How many [unusedN] entries to reserve.
        do_lower_case: Lower-cases each word. Refused with "basic", which would remove dakuten.
        user_words: Terms to keep as one word each, or the path of a file of them.
        user_words_column: The column of that file that holds the terms, as for `jatok.word_tokenizer`.
        user_words_encoding: That file's encoding.
        byte_fallback: For Unigram, spells unknown characters in bytes.
        dummy_prefix: For Unigram, starts each word with ▁.
        max_length: The most ids that the model will take, which is what truncation cuts to.
        force: Writes into an `output` that is not empty, and replaces a tokenizer that jatok saved there.
        num_threads: How many threads count the words. By default, one for each core.
        cluster: The address of a Dask scheduler whose workers count the words.
        progress: Called now and then with the bytes done, and the bytes in all or None.
        on_summary: Called with a `TrainingSummary` of how well the result fits the corpus.
        **reading: How to read the corpus: `field`, `encoding`, `input_format`, `delimiter`, `quotes`, `text_per` and
            `skip_bad`. docs/corpora.md explains each.

    >>> train_tokenizer(["東京に行く", "東京に来る"], vocab_size=16).tokenize("東京に行く")
    ['東京', 'に', '行', '##く']
    """
    how_to_read = read_options("train_tokenizer", reading)
    options = TrainOptions(
        vocab_size=vocab_size,
        algorithm=algorithm,
        score=score,
        min_frequency=min_frequency,
        alphabet_limit=alphabet_limit,
        initial_alphabet=_characters(initial_alphabet, how_to_read.encoding),
        dictionary_alphabet=dictionary_alphabet,
        special_tokens=special_tokens,
        unused_tokens=unused_tokens,
        byte_fallback=byte_fallback,
        dummy_prefix=dummy_prefix,
        max_length=max_length,
    )
    destination = None if output is None else tokenizer_destination(output, force)
    texts = as_corpus(corpus, how_to_read, destination.choose_input if destination else None)
    segmenter = word_tokenizer(word, do_lower_case=True) if do_lower_case else word_tokenizer(word)
    terms = load_terms(user_words, user_words_column, user_words_encoding, how_to_read.skip_bad)
    segmenter = with_user_words(segmenter, terms)
    trained = train(texts, segmenter, options, Runner(num_threads, progress, cluster), Config())
    if on_summary:
        on_summary(trained.summary)
    if destination:
        save_to(destination, trained.tokenizer.save_pretrained)
    return trained.tokenizer


def retrain(
    like: Pipeline, texts: Iterable[object], renamed: Mapping[str, str], threads: int | None, options: JsonMapping
) -> Tokenizer:
    """Trains a tokenizer with the same word tokenizer, algorithm and special tokens, some of them renamed."""
    algorithm = next(name for name, kind in ALGORITHMS.items() if kind == like.config.subword_tokenizer_type)
    base = Config(
        named_tokens={name: renamed.get(token, token) for name, token in like.config.named_tokens.items()},
        other_special_tokens=tuple(renamed.get(token, token) for token in like.config.other_special_tokens),
    )
    training = TrainOptions(**{"algorithm": algorithm, **options})
    if isinstance(texts, str | bytes):  # iterating would give its characters
        raise TypeError("Pass an iterable of texts or of lists of texts, not one string.")
    corpus = as_table(texts, ReadOptions()) or TextCorpus(texts, ReadOptions())
    return train(corpus, like.word_tokenizer, training, Runner(threads), base).tokenizer
