"""From word counts to a subword model."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from jatok.subword.vocabulary import SubwordModel
from jatok.text.normalize import nfkc
from jatok.training.bpe import train_bpe, train_byte_bpe
from jatok.training.child import run_in_child
from jatok.training.inputs import TrainerInput, character_counts, choose_alphabet
from jatok.training.options import Algorithm
from jatok.training.unigram import train_unigram
from jatok.training.wordpiece import train_wordpiece


def _character(given: TrainerInput) -> SubwordModel:
    options = given.options
    words: Counter[str] = Counter()
    for word, count in given.counts.items():
        words[nfkc(word)] += count
    counts = {
        char: count
        for char, count in character_counts(words).items()
        if count >= options.min_frequency and char not in "\r\n"  # vocab.txt cannot hold these
    }
    limit = options.alphabet_limit
    if options.vocab_size is not None:
        room = given.room_after(sorted(given.initial_alphabet)) + len(given.initial_alphabet)
        limit = min(room, limit or room)
    entries = list(dict.fromkeys((*given.reserved, *choose_alphabet(counts, given.initial_alphabet, limit))))
    options.check_reached(len(entries))
    return SubwordModel(entries)


TRAINERS: dict[Algorithm, Callable[[TrainerInput], SubwordModel]] = {
    "wordpiece": train_wordpiece,
    "character": _character,
    "bpe": partial(run_in_child, train_bpe),
    "byte-bpe": partial(run_in_child, train_byte_bpe),
    "unigram": partial(run_in_child, train_unigram),
}
