"""Trains a Unigram model with sentencepiece."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from jatok.subword import sentencepiece
from jatok.subword.vocabulary import MAX_WORD_CHARS, SubwordModel
from jatok.system.extras import require
from jatok.training.inputs import (
    TrainerInput,
    character_counts,
    choose_alphabet,
    share_for_characters,
    split_on_whitespace,
)
from jatok.training.merger import Merger
from jatok.training.wordpiece import merge_past_steps

_WORD_START = "▁"
_FIRST_SURPLUS = 1.1  # seeds for each entry; SentencePiece prunes to the same ratio
_THREADS = 8  # fixed, because the model's bytes depend on it


def known_parts(given: TrainerInput) -> dict[str, int]:
    """The words, cut at the characters that there is no room for."""
    options = given.options
    words = split_on_whitespace(given.counts)
    counts = character_counts(words)
    fixed = [*(f"<0x{byte:02X}>" for byte in range(256 * options.byte_fallback)), _WORD_START]
    room = given.room_after([*fixed, *sorted(given.initial_alphabet)])
    limit = min(len(given.initial_alphabet) + share_for_characters(room), options.alphabet_limit or options.size)
    alphabet = choose_alphabet(counts, given.initial_alphabet, limit)
    if counts.keys().isdisjoint(alphabet):
        raise options.alphabet_too_large(options.size - room + len(counts))
    if unknown := dict.fromkeys(map(ord, counts.keys() - alphabet), " "):
        cut: Counter[str] = Counter()
        for word, count in words.items():
            cut[word.translate(unknown)] += count
        return split_on_whitespace(cut)
    return words


def _seeds(words: Mapping[str, int], prefix: str, size: int, surplus: float) -> tuple[bytes, bool]:
    """The pieces that training starts from, with their scores, and whether more could be had.

    SentencePiece's own search misses most whole words in a list of words, and its pruning of a million substrings
    leaves many words without a piece that starts them. So it gets few more pieces than it needs, found by merging.
    """
    marked: Counter[str] = Counter()
    for word, count in words.items():
        text = prefix + word
        for begin in range(0, len(text), MAX_WORD_CHARS):
            marked[text[begin : begin + MAX_WORD_CHARS]] += count
    characters = list(character_counts(marked))
    merger = Merger(marked, characters, False, 1, mark="")
    wanted = int(max(size - len(characters), 1) * surplus)
    counts = merge_past_steps(merger, wanted)
    pieces = sorted(counts, key=counts.__getitem__, reverse=True)[:wanted]
    lines = (f"{piece}\t{(counts.get(piece, 0) + 1) * len(piece)}\n" for piece in pieces or characters)
    return "".join(lines).encode(), len(pieces) == wanted


def _train_from_seeds(given: TrainerInput, words: Mapping[str, int], scratch: Path) -> SubwordModel:
    """Trains with ever more seeds until the size is reached, as SentencePiece drops those it finds no use for."""
    file, surplus = scratch / "seeds.tsv", _FIRST_SURPLUS
    while True:
        seeds, has_more = _seeds(words, _WORD_START * given.options.dummy_prefix, given.options.size, surplus)
        file.write_bytes(seeds)
        model = _train(given, words, {"seed_sentencepieces_file": str(file)})
        path = bytes(file)  # the model records it, and should not depend on where it was trained
        trained = sentencepiece.parse_model(model.replace(path, b"-" * len(path)))
        if len(trained.entries) == given.options.size or not has_more:
            return trained
        surplus *= 1.5


def train_unigram(given: TrainerInput, scratch: Path) -> SubwordModel:
    words = known_parts(given)
    trained = (
        _train_from_seeds(given, words, scratch)
        if given.has_words
        else sentencepiece.parse_model(_train(given, words, {}))
    )
    given.options.check_reached(len(trained.entries))
    return trained


def _train(given: TrainerInput, words: Mapping[str, int], more_options: Mapping[str, str]) -> bytes:
    options = given.options
    pad, unk, cls, sep, *others = given.reserved
    model = io.BytesIO()
    try:
        require("sentencepiece", "sentencepiece").SentencePieceTrainer.train(
            sentence_iterator=(f"{sentencepiece.prepare(word)[0]}\t{words[word]}" for word in sorted(words)),
            input_format="tsv",
            model_writer=model,
            vocab_size=options.size,
            hard_vocab_limit=False,
            character_coverage=1.0,
            required_chars="".join(sorted({*given.initial_alphabet, _WORD_START})),  # which also stands for a space
            byte_fallback=options.byte_fallback,
            add_dummy_prefix=options.dummy_prefix,
            normalization_rule_name="identity" if given.has_words else "nmt_nfkc",
            max_sentence_length=1 << 20,
            **{"pad_id": 0, "unk_id": 1, "bos_id": 2, "eos_id": 3},
            **{"pad_piece": pad, "unk_piece": unk, "bos_piece": cls, "eos_piece": sep},
            user_defined_symbols=others,
            num_threads=_THREADS,
            minloglevel=2,
            **more_options,
        )
    except RuntimeError as error:
        if needed := re.search(r"smaller than required_chars\. \d+ vs (\d+)", str(error)):
            raise options.alphabet_too_large(needed[1]) from None
        raise ValueError(f"SentencePiece could not train on this corpus: {error}") from error
    return model.getvalue()
