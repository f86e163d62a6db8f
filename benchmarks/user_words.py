"""How often a user's term stays split in real text, whether any other word is cut, and what terms cost in time.

python benchmarks/user_words.py CORPORA_FOLDER [WORD_TOKENIZER ...]
"""

import json
import re
import sys
import time
import timeit
import unicodedata
from collections import Counter
from pathlib import Path

import jatok
from jatok.word.user_words import with_user_words

TERMS = 2000
Sample = tuple[str, list[tuple[int, int]]]  # a text, and where terms stand in it


def nfkc(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def compounds(folder: Path) -> list[Sample]:
    """The commonest whole runs of 3 to 12 kanji, which no analyser has chosen, in every third line of statutes."""
    lines = nfkc((folder / "laws.txt").read_text("utf-8")).splitlines()[::3]
    run = re.compile("[一-龠]+")
    counts = Counter(found for line in lines for found in run.findall(line) if 3 <= len(found) <= 12)
    terms = dict(counts.most_common(TERMS))
    return [(line, [found.span() for found in run.finditer(line) if found[0] in terms]) for line in lines]


def entities(folder: Path) -> list[Sample]:
    rows = json.loads((folder / "ner_wikipedia.json").read_bytes())[:TERMS]
    return [(r["text"], [tuple(e["span"]) for e in r["entities"]]) for r in rows if r["text"] == nfkc(r["text"])]


def batch_seconds(words: jatok.WordTokenizer, texts: list[str]) -> float:
    tokenizer = jatok.Tokenizer.default(word=words, num_threads=1)
    return min(timeit.repeat(lambda: tokenizer.encode_batch(texts), number=1, repeat=15))


def measure(name: str, samples: list[Sample]) -> str:
    plain = jatok.word_tokenizer(name, engine="lattice")
    terms = {text[begin:end] for text, spans in samples for begin, end in spans}
    started = time.perf_counter()
    extended = with_user_words(plain, terms)
    seconds = time.perf_counter() - started
    counts: Counter[str] = Counter()
    for text, spans in samples:
        before, after = plain.words(text), {(word.start, word.end) for word in extended.words(text)}
        old_cuts, new_cuts = {at for word in before for at in word[1:3]}, {at for span in after for at in span}
        missed = [span for span in spans if span not in after]
        counts["mentions"] += len(spans)
        counts["not one word"] += len(missed)
        counts["of which a word crosses the edge"] += sum(not {*span} <= old_cuts for span in missed)
        for word in before:
            is_cut = not new_cuts.isdisjoint(range(word.start + 1, word.end))
            counts["unknown words cut" if word.unknown else "known words cut"] += is_cut
    texts = [text for text, _ in samples]
    slowdown = batch_seconds(extended, texts) / batch_seconds(plain, texts)
    return f"{len(terms)} terms in {seconds:.1f} s, a batch takes {slowdown:.2f} times as long, {dict(counts)}"


if __name__ == "__main__":
    for source in (compounds, entities):
        found = source(Path(sys.argv[1]))
        for name in sys.argv[2:] or ("ipadic", "unidic-lite", "sudachi-a", "sudachi-b", "sudachi-c"):
            print(source.__name__, name, measure(name, found), flush=True)
