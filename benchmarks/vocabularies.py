"""Trained vocabularies against tokenizers' and sentencepiece's, on held-out text.

Run it with `python -m benchmarks.vocabularies`.
"""

import argparse
import io
import random
import sys
from collections import Counter

import numpy as np
import sentencepiece
import tokenizers

import jatok
from benchmarks import texts
from jatok.corpus.in_memory import TextCorpus
from jatok.corpus.options import ReadOptions
from jatok.parallel.runner import Runner
from jatok.pipeline.pipeline import Pipeline
from jatok.pretrained.config import Config
from jatok.training.algorithms import TRAINERS
from jatok.training.bpe import repeated
from jatok.training.counting import count_words
from jatok.training.inputs import TrainerInput, split_on_whitespace
from jatok.training.options import TrainOptions
from jatok.training.unigram import known_parts

MEGABYTES = (1, 5, 15, 49)
SIZES = (4000, 8000, 16_000, 32_768)
SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
HELD_OUT_BYTES = 1_000_000
MOST_TOKENS = 1.01  # times the rival's; beyond that, or with more [UNK]s, the exit status is 1


def counted(lines):
    pipeline = Pipeline.for_words(Config(), jatok.word_tokenizer("unidic-lite"))
    return Counter(split_on_whitespace(count_words(TextCorpus(lines, ReadOptions()), pipeline, Runner(1))))


def corpora(megabytes):
    """The held-out words, then each corpus's. A corpus holds the one before it, so every line is counted once."""
    lines = texts.lines(texts.KYOTO.name)
    blocks = [lines[start : start + 50] for start in range(0, len(lines), 50)]  # an article mostly stays together
    random.Random(0).shuffle(blocks)
    lines = [line for block in blocks for line in block]
    sizes = np.cumsum([len(line.encode()) + 1 for line in lines])
    start, *ends = np.searchsorted(sizes, [HELD_OUT_BYTES + count * 1_000_000 for count in (0, *megabytes)])
    yield counted(lines[:start])
    total = Counter()
    for end in ends:
        total = total + counted(lines[start:end])
        start = end
        yield total


def ours(algorithm, counts, size):
    return TRAINERS[algorithm](TrainerInput(counts, TrainOptions(size, algorithm), SPECIALS, set(), True))


def tally(ids_by_word, held_out):
    """Tokens, and how many of them are [UNK]."""
    weighted = list(zip(ids_by_word, held_out.values(), strict=True))
    return sum(len(ids) * count for ids, count in weighted), sum(ids.count(1) * count for ids, count in weighted)


def wordpiece_tally(ids, held_out):
    model = tokenizers.models.WordPiece(ids, unk_token="[UNK]")
    return tally([[token.id for token in model.tokenize(word)] for word in held_out], held_out)


def wordpiece(counts, held_out, sizes):
    """tokenizers is trained once, as a smaller vocabulary of its is the start of a larger one.

    It keeps every form that it has seen, even if that makes more entries than were asked for.
    """
    rival = tokenizers.Tokenizer(tokenizers.models.WordPiece(unk_token="[UNK]"))
    rival.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    trainer = tokenizers.trainers.WordPieceTrainer(vocab_size=max(sizes), special_tokens=SPECIALS, show_progress=False)
    rival.train_from_iterator(repeated(counts), trainer)
    ids = rival.get_vocab()
    least = len(SPECIALS) + sum(len(entry.removeprefix("##")) == 1 for entry in ids)
    for size in sizes:
        if size < least:
            yield size, wordpiece_tally(ours("wordpiece", counts, size).entry_ids, held_out), None
    for size in sorted({min(max(size, least), len(ids)) for size in sizes}):
        theirs = wordpiece_tally({entry: number for entry, number in ids.items() if number < size}, held_out)
        yield size, wordpiece_tally(ours("wordpiece", counts, size).entry_ids, held_out), theirs


def unigram_tally(model, held_out):
    return tally(sentencepiece.SentencePieceProcessor(model_proto=model).encode(list(held_out)), held_out)


def sentencepiece_model(counts, size):
    """Trained on running text: the words in random order, with spaces between them."""
    words = np.repeat(np.array(list(counts), object), list(counts.values()))
    np.random.default_rng(0).shuffle(words)
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(" ".join(words[start : start + 100]) for start in range(0, len(words), 100)),
        model_writer=model,
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        **{"pad_id": 0, "unk_id": 1, "bos_id": 2, "eos_id": 3},
        user_defined_symbols=["[MASK]"],
        minloglevel=2,
    )
    return model.getvalue()


def unigram(counts, held_out, sizes):
    """sentencepiece refuses a size that cannot hold its characters, so it gets those that jatok kept."""
    for size in sizes:
        given = TrainerInput(counts, TrainOptions(size, "unigram"), SPECIALS, set(), True)
        theirs = sentencepiece_model(known_parts(given), size)
        real_size = len(sentencepiece.SentencePieceProcessor(model_proto=theirs))
        own = ours("unigram", counts, real_size).library_file
        yield real_size, unigram_tally(own, held_out), unigram_tally(theirs, held_out)
        if real_size < size:
            return


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, nargs="+", default=MEGABYTES)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    arguments = parser.parse_args()
    megabytes, is_behind = sorted(arguments.megabytes), False
    held_out, *all_counts = corpora(megabytes)
    characters = sum(len(word) * count for word, count in held_out.items())
    for compared, rival in ((wordpiece, "tokenizers"), (unigram, "sentencepiece")):
        print(f"\n| MB | Entries | Tokens a character | Against {rival} | `[UNK]`s | With {rival} |")
        print("|---:" * 6 + "|")
        for corpus_size, counts in zip(megabytes, all_counts, strict=True):
            for size, (tokens, unknown), theirs in compared(counts, held_out, sorted(arguments.sizes)):
                change, their_unknown = (f"{tokens / theirs[0] - 1:+.2%}", f"{theirs[1]:,}") if theirs else ("", "")
                cells = (corpus_size, f"{size:,}", f"{tokens / characters:.3f}", change, f"{unknown:,}", their_unknown)
                print("|", " | ".join(map(str, cells)), "|", flush=True)
                is_behind |= bool(theirs) and (tokens > MOST_TOKENS * theirs[0] or unknown > theirs[1])
    return is_behind


if __name__ == "__main__":
    sys.exit(int(main()))
