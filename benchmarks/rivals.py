"""Whole programs to time jatok's commands against: `python -m benchmarks.rivals NAME ARGUMENT...`.

Each imports only what it needs, as its start is part of its time.
"""

import gzip
import sys
import unicodedata
from pathlib import Path

from benchmarks.texts import MODELS, genre

SENTENCE = "太郎は次郎が持っている本を花子に渡した。"


def _lines(path):
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        yield from filter(None, (line.rstrip("\n") for line in file))


def _load(library, dictionary):
    folder, settings = MODELS[dictionary]
    return __import__(library).BertJapaneseTokenizer.from_pretrained(folder, **settings)


def first_result(library, dictionary):
    if library == "transformers":
        print(_load(library, dictionary).encode(SENTENCE))
    else:
        print(__import__("jatok").Tokenizer.from_pretrained(MODELS[dictionary][0]).encode(SENTENCE).ids)


def private_memory(library, dictionary):
    """In MB, of a second process that has tokenized what this one has."""
    import multiprocessing

    _work(library, dictionary)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.apply(_work, (library, dictionary)))


_kept_open = []


def _work(library, dictionary):
    import psutil

    texts = genre("mixed")[:6400]
    tokenizer = _load(library, dictionary)
    _kept_open.append(tokenizer)
    for start in range(0, len(texts), 32):
        tokenizer(texts[start : start + 32])
    return psutil.Process().memory_full_info().uss / 1e6


def tokenize(dictionary):
    tokenizer = _load("transformers", dictionary)
    for line in sys.stdin:
        print(*tokenizer.encode(line.rstrip("\n")))


def datasets_map(library, dictionary, path):
    import datasets

    tokenizer = _load(library, dictionary)
    dataset = datasets.Dataset.from_dict({"text": list(_lines(path))})
    mapped = dataset.map(lambda rows: tokenizer(rows["text"], return_token_type_ids=True), batched=True)
    print(hash(mapped.data["input_ids"].combine_chunks().flatten().to_numpy().sum()))


def fugashi_with_both(path):
    from benchmarks.baselines import spaced_words

    splits = [spaced_words(dictionary) for dictionary in MODELS]
    for line in _lines(path):
        for split in splits:
            split(line)


def train(how, path, output):
    import tokenizers

    from benchmarks.baselines import spaced_words, tagger

    class Mecab:
        def pre_tokenize(self, pretokenized):
            pretokenized.split(self.split)

        def split(self, _, string):
            text, end, parts = string.normalized, 0, []
            for word in words(text):
                start = text.index(word.surface, end)
                end = start + len(word.surface)
                parts.append(string[start:end])
            return parts

    wordpiece = tokenizers.Tokenizer(tokenizers.models.WordPiece(unk_token="[UNK]"))
    if how == "wakati":
        wordpiece.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
        texts = map(spaced_words("unidic-lite"), _lines(path))
    else:
        words = tagger("unidic-lite")
        wordpiece.pre_tokenizer = tokenizers.pre_tokenizers.PreTokenizer.custom(Mecab())
        texts = (unicodedata.normalize("NFKC", line) for line in _lines(path))
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    trainer = tokenizers.trainers.WordPieceTrainer(vocab_size=32768, special_tokens=specials, show_progress=False)
    wordpiece.train_from_iterator(texts, trainer)
    Path(output).mkdir()
    wordpiece.model.save(output)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
