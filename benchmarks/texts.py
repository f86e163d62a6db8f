"""The texts and models to time with."""

import gzip
import json
import os
import random
import re
from functools import cache
from pathlib import Path

DATA = Path(os.environ.get("JATOK_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
CORPORA = DATA / "corpora"
KYOTO = CORPORA / "kyoto_wiki.txt.gz"
# For each dictionary, a model and what the reference must be told to use it.
MODELS = {
    "ipadic": (DATA / "models" / "bert-base-japanese", {"mecab_kwargs": {"mecab_dic": "ipadic"}}),
    "unidic-lite": (DATA / "models" / "bert-base-japanese-v3", {}),
}
CHARACTER_MODEL = DATA / "models" / "bert-base-japanese-char-v2"
_LATIN = re.compile("[0-9A-Za-z]")


@cache
def lines(name):
    data = (CORPORA / name).read_bytes()
    return list(filter(None, (gzip.decompress(data) if name.endswith(".gz") else data).decode().split("\n")))


def _shuffled(texts):
    texts = list(dict.fromkeys(texts))
    random.Random(0).shuffle(texts)
    return texts


def first_chars(texts, chars):
    taken = []
    for text in texts:
        if chars <= 0:
            break
        taken.append(text)
        chars -= len(text)
    return taken


def _mixed():
    names = ("jaquad.txt", "persona_chat.txt", "aozora.txt", "laws.txt")
    return [text for name in names for text in first_chars(_shuffled(lines(name)), 450_000)]


def _documents():
    paragraphs = lines(KYOTO.name)
    return ["\n".join(paragraphs[start : start + 100]) for start in range(0, len(paragraphs), 100)]


def _latin():
    sentences = (part for name in ("jaquad.txt", KYOTO.name) for line in lines(name) for part in line.split("。"))
    return [text for text in sentences if len(_LATIN.findall(text)) > len(text) / 4]


def _held_out():
    """Corpora that the other genres do not use."""
    articles = json.loads((CORPORA / "jsquad-valid.json").read_bytes())["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    questions = [question["question"] for paragraph in paragraphs for question in paragraph["qas"]]
    entities = json.loads((CORPORA / "ner_wikipedia.json").read_bytes())
    return [*(paragraph["context"] for paragraph in paragraphs), *questions, *(row["text"] for row in entities)]


def entity_names():
    rows = json.loads((CORPORA / "ner_wikipedia.json").read_bytes())
    return [entity["name"] for row in rows for entity in row["entities"]]


GENRES = {
    "mixed": _mixed,
    "chat turns": lambda: lines("persona_chat.txt"),
    "paragraphs": lambda: lines("jaquad.txt"),
    "documents": _documents,
    "Latin and digits": _latin,
    "held out": _held_out,
}


@cache
def genre(name):
    """Distinct texts in a fixed random order."""
    return _shuffled(GENRES[name]())


def samples(name, rounds, chars):
    """A different sample for each round, so that nothing is timed on text that it has seen."""
    return [first_chars(genre(name)[start::rounds], chars) for start in range(rounds)]
