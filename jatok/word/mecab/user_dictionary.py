"""Compiles terms into a MeCab user dictionary."""

import csv
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from jatok.word.mecab.files import Dictionary, MecabError
from jatok.word.mecab.rules import LAST_INFO, LONGEST_GROUP, unpack_infos
from jatok.word.term_costs import Analyser, TermCosts
from jatok.word.terms import Term
from jatok.word.unknown_words import CharRule, unknown_ends

_NOUN = ("名詞",)
_BUILDER = "import sys; sys.path[:] = sys.argv[2:]; import fugashi; fugashi.build_dictionary(sys.argv[1])"


def _words_at(dictionary: Dictionary, text: str, begin: int) -> list[tuple[int, int, int, int]]:
    space, *infos = unpack_infos(dictionary.classes.infos[[min(ord(char), LAST_INFO) for char in f" {text}"]]).tolist()
    classes = [info[0] for info in infos]
    while begin < len(text) and classes[begin] & space[0]:
        begin += 1
    if begin == len(text):
        return []
    rest = text[begin:].encode()
    runs = [
        (begin + len(rest[:size].decode(errors="ignore")), entries)
        for lexicon in dictionary.lexicons
        for size, entries in lexicon.prefixes(rest)
    ]
    _, main_class, length, group, invoke = infos[begin]
    first, count = dictionary.unknown_entries[main_class]
    ends = unknown_ends(classes, begin, CharRule(invoke, group, length), bool(runs), LONGEST_GROUP)
    runs += [(end, dictionary.unknown.entries[first : first + count]) for end in ends or [begin + 1] * (not runs)]
    return [(end, left, right, cost) for end, entries in runs for left, right, _, cost, *_ in entries.tolist()]


def compile_terms(dictionary: Dictionary, terms: Sequence[Term]) -> bytes:
    """The terms must be normalised already."""
    dictionary.check_lexicons()
    words_at = partial(_words_at, dictionary)
    costs = TermCosts(Analyser(words_at, dictionary.connections.costs, skips_spaces=True, prefers_longer=False))
    costs.add(term.text for term in terms)
    with tempfile.TemporaryDirectory(prefix="jatok-") as folder:
        with open(Path(folder, "terms.csv"), "w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(
                (term.text, *entry, *(term.part_of_speech if any(term.part_of_speech) else _NOUN))
                for term in terms
                for entry in costs.added[term.text]
            )
        _run_builder(dictionary.folder, folder)
        return Path(folder, "terms.dic").read_bytes()


def _run_builder(system_folder: Path, folder: str) -> None:
    """In a process of its own, because it prints as it goes, and exits at anything that it dislikes."""
    if getattr(sys, "frozen", False):
        raise MecabError("A frozen app cannot compile `user_words` for MeCab. Ship a tokenizer saved with them.")
    arguments = ["mecab-dict-index", "-d", str(system_folder), "-u", "terms.dic", "-f", "utf8", "-t", "utf8"]
    search_path = [str(Path(entry).absolute()) for entry in sys.path]
    command = [sys.executable, "-c", _BUILDER, shlex.join([*arguments, "terms.csv"]), *search_path]
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode or not Path(folder, "terms.dic").is_file():
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise MecabError(f"MeCab could not compile `user_words` for the dictionary in {system_folder}: {reason}")
