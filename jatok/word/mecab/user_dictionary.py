"""Compiles terms into a MeCab user dictionary, and reads them back."""

import csv
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from jatok.word.mecab.files import Connections, Lexicon, MecabError
from jatok.word.term_dictionary import IDS_AND_COST
from jatok.word.terms import NOT_GIVEN, Term, described

_BUILDER = "import sys; sys.path[:] = sys.argv[2:]; import fugashi; fugashi.build_dictionary(sys.argv[1])"


def compile_terms(system_folder: Path, terms: Iterable[Term]) -> bytes:
    """The terms must be normalised already."""
    with tempfile.TemporaryDirectory(prefix="jatok-") as folder:
        with open(Path(folder, "terms.csv"), "w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(
                (term.text, *IDS_AND_COST, *(term.part_of_speech or [NOT_GIVEN])) for term in terms
            )
        _run_builder(system_folder, folder)
        return Path(folder, "terms.dic").read_bytes()


def read_terms(system_folder: Path, path: Path) -> list[Term]:
    """The file may have been compiled for another system dictionary, as the search never reads it."""
    lexicon = Lexicon(path)
    lexicon.check(Connections(system_folder / "matrix.bin"))
    keys = lexicon.keys()
    features = csv.reader(map(lexicon.features, keys.firsts.tolist()))
    return [described(text, cells) for text, cells in zip(keys.texts(), features, strict=True)]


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
