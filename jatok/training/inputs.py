"""What every trainer is given: the words, and the characters and forms with which its vocabulary begins."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jatok.flat.text_buffers import code_points
from jatok.training.options import TrainOptions
from jatok.word.base import WordTokenizer


@dataclass(frozen=True)
class TrainerInput:
    """A corpus's word counts, and what the vocabulary must hold."""

    counts: Mapping[str, int]
    options: TrainOptions
    reserved: list[str]  # the special tokens, [PAD] and [UNK] first, then the unused slots
    initial_alphabet: set[str]
    has_words: bool  # if not, each "word" is a whole text

    @property
    def unk_token(self) -> str:
        return self.reserved[1]

    def alphabet_and_words(self) -> tuple[list[str], dict[str, int]]:
        words = split_on_whitespace(self.counts)
        alphabet = choose_alphabet(character_counts(words), self.initial_alphabet, self.options.alphabet_limit)
        return alphabet, spelled_in(alphabet, words)

    def first_entries(self, symbols: list[str]) -> list[str]:
        """The entries that the vocabulary has before anything is learned."""
        entries = list(dict.fromkeys((*self.reserved, *symbols)))
        if len(entries) > self.options.size:
            raise self.options.alphabet_too_large(len(entries))
        return entries

    def room_after(self, symbols: list[str]) -> int:
        return self.options.size - len(self.first_entries(symbols))


class Forms(NamedTuple):
    """Characters as entries: 京 starts a word, and ##京 continues one."""

    kept: list[str]
    spare: list[str]  # the alphabet's other forms, the most useful first
    words: dict[str, int]  # those that the kept forms can spell


def in_id_order(forms: list[str]) -> list[str]:
    return sorted(forms, key=lambda form: (len(form), form))


def _in_both_forms(alphabet: list[str]) -> list[str]:
    return [*alphabet, *(f"##{char}" for char in alphabet)]


def choose_forms(given: TrainerInput) -> Forms:
    """Keeps each character's plain form, and its ## form if the corpus has it; or the most frequent that fit."""
    alphabet, words = given.alphabet_and_words()
    totals, starts = Counter(character_counts(words)), Counter[str]()
    for word, count in words.items():
        starts[word[0]] += count
    # tokenizers' BPE trainer always gives a character its plain form, so there that form must rank first.
    counts = Counter(totals if given.options.algorithm == "bpe" else starts)
    counts.update({f"##{char}": count for char, count in (totals - starts).items()})

    required = _in_both_forms(sorted(given.initial_alphabet.intersection(alphabet)))
    room = given.room_after(required)
    others = set(_in_both_forms(alphabet)).difference(required, given.reserved)
    ranked = sorted(others, key=lambda form: (-counts[form], len(form), -totals[form[-1]], form))
    wanted = sum(len(form) == 1 or counts[form] > 0 for form in ranked)
    taken = wanted if wanted <= room else share_for_characters(room)
    kept = {*required, *ranked[:taken], *(token for token in given.reserved if counts[token])}
    if taken < wanted:
        is_continued = {form[-1] for form in kept if len(form) > 1}.issuperset
        words = {word: count for word, count in words.items() if word[0] in kept and is_continued(word[1:])}
    if not words and not given.has_words:
        raise ValueError(
            "Without a word tokenizer each text is one word, and each has a character that the vocabulary cannot fit. "
            "Choose one with `word=`, or increase `vocab_size` and `alphabet_limit`."
        )
    if not words:
        raise given.options.alphabet_too_large(given.options.size - room + wanted)
    return Forms(in_id_order(list(kept)), ranked[taken:], words)


def split_on_whitespace(counts: Mapping[str, int]) -> dict[str, int]:
    """Cuts counted words at whitespace, as WordPiece does."""
    parts: Counter[str] = Counter()
    for word, count in counts.items():
        for part in word.split():
            parts[part] = parts.get(part, 0) + count
    return parts


def character_counts(counts: Mapping[str, int]) -> dict[str, int]:
    weights = np.repeat(np.fromiter(counts.values(), np.float64), np.fromiter(map(len, counts), np.int64))
    totals = np.bincount(code_points("".join(counts)), weights)
    return {chr(code): int(totals[code]) for code in np.flatnonzero(totals).tolist()}


def _as_tokenized(characters: Iterable[str], word_tokenizer: WordTokenizer) -> set[str]:
    text = word_tokenizer.normalizer().function(" ".join(characters))
    return set("".join((text.lower() if word_tokenizer.do_lower_case else text).split()))


def initial_characters(options: TrainOptions, word_tokenizer: WordTokenizer) -> tuple[set[str], set[str]]:
    """The characters that were named and those of the dictionary, in the forms that tokenizing gives them."""
    named = _as_tokenized(set(options.initial_alphabet), word_tokenizer)
    if options.alphabet_limit is not None and options.alphabet_limit < len(named):
        raise ValueError(f"The initial alphabet has {len(named)} characters. Increase `alphabet_limit` to fit it.")
    return named, _as_tokenized(word_tokenizer.characters() if options.dictionary_alphabet else (), word_tokenizer)


def within_limit(named: set[str], dictionary: set[str], words: Mapping[str, int], limit: int | None) -> set[str]:
    """Joins both sets, without as many of the dictionary's rarest characters as the limit needs."""
    if limit is None or len(named | dictionary) <= limit:
        return named | dictionary
    counts = character_counts(words)
    return set(choose_alphabet({char: counts.get(char, 0) for char in dictionary}, named, limit))


def share_for_characters(room: int) -> int:
    """How much room characters get if not all fit. An eighth is for longer pieces, as the first of those save most."""
    return room - room // 8


def choose_alphabet(counts: Mapping[str, int], initial: set[str], limit: int | None) -> list[str]:
    """The initial characters and the most frequent others, in code point order."""
    ranked = sorted(initial | counts.keys(), key=lambda char: (char not in initial, -counts.get(char, 0), char))
    return sorted(ranked[:limit])


def spelled_in(alphabet: list[str], counts: Mapping[str, int]) -> dict[str, int]:
    """Keeps the words that the alphabet can spell. Others will be [UNK] whatever is learned from them."""
    is_known = set(alphabet).issuperset
    return {word: count for word, count in counts.items() if is_known(word)}
