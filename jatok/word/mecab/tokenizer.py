"""MeCab, through our own lattice or through fugashi."""

import re
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from jatok.flat.pool import IdleObjects
from jatok.flat.text_buffers import TextBuffers
from jatok.system.arguments import check_choice
from jatok.system.json_object import JsonObject
from jatok.text.normalize import Normalizer, nfkc
from jatok.word.analyser import AnalyserWordTokenizer
from jatok.word.compiled import warn_if_uncompiled
from jatok.word.engines import EngineChoice, MecabEngine
from jatok.word.library import Recipe, locate, segment_in_windows
from jatok.word.mecab import portable
from jatok.word.mecab.opening import SAFE_CHARS, Tagger, fingerprint_of_tagger, open_mecab
from jatok.word.mecab.options import MecabDictionary, command_line, package_version
from jatok.word.snapshot import has_replaced_segment
from jatok.word.splitters import Segment, Separators, SeparatorSplitter
from jatok.word.store import Content, pickled

_WINDOW_CHARS = 2048  # small, as MeCab takes quadratic time in a run of digits, katakana or the like
_LONG_WHITESPACE = re.compile(r"([ \t\n\v]{64})[ \t\n\v]+")


def _for_c_string(text: str) -> str:
    """Turns each NUL into a space, as MeCab would take it for the end and drop whatever follows."""
    text.encode()  # raises UnicodeEncodeError for a lone surrogate, so that both engines refuse it as fugashi does
    return text.replace("\0", " ")


def _distinct(codes: NDArray[np.int32]) -> list[int]:
    """Each code once. `np.unique` imports a module on first use, and so is not safe during a fork."""
    return np.flatnonzero(np.bincount(codes)).tolist()


_AS_GIVEN = Normalizer(_for_c_string)
_NORMALISED = Normalizer(lambda text: nfkc(_for_c_string(text)))


class MecabWordTokenizer(AnalyserWordTokenizer):
    """Cuts words as MeCab does. It takes the options of transformers' `mecab_kwargs`.

    Args:
        do_lower_case, never_split, normalize_text: As for `WordTokenizer`.
        mecab_dic: The package that has the dictionary. With None, `mecab_option` or mecabrc names it.
        mecab_option: MeCab's own command line, quoted as in a shell, such as "-d FOLDER" or "-u words.dic".
        engine: What searches the dictionary: jatok's "lattice", or "fugashi". Both give the same words.
            "auto" takes the lattice, which is faster, wherever it can.

    >>> MecabWordTokenizer(mecab_dic="ipadic").tokenize("東北大学へ行った")
    ['東北大学', 'へ', '行っ', 'た']
    """

    type_name = "mecab"
    _is_repeatable = True

    def __init__(
        self,
        do_lower_case: bool = False,
        never_split: Iterable[str] | None = None,
        normalize_text: bool = True,
        mecab_dic: MecabDictionary | None = "unidic_lite",
        mecab_option: str | None = None,
        engine: MecabEngine = "auto",
    ) -> None:
        super().__init__(do_lower_case, never_split, normalize_text)
        check_choice("engine", engine, get_args(MecabEngine))
        self.mecab_dic = mecab_dic
        self.mecab_option = mecab_option
        self._mecab = open_mecab(command_line(mecab_dic, mecab_option))
        warn_if_uncompiled()
        self._engine = EngineChoice(engine, self._mecab)
        self._own_tagger: Tagger | None = None
        self._at_whitespace = None
        if self._engine.lattices is None:
            self._read_nodes("", "surface")  # refuses a damaged file now, not at the first text
        elif is_whitespace := self.whitespace_test():
            self._at_whitespace = SeparatorSplitter(Separators(is_whitespace))

    @property
    def mecab(self) -> Tagger:
        """A fugashi tagger with these settings. Assigning one makes it the engine."""
        return self._own_tagger or self._mecab.public_tagger

    @mecab.setter
    def mecab(self, tagger: Tagger) -> None:
        is_put_back = tagger is vars(self._mecab).get("public_tagger")  # it is the one that the program found here
        self._own_tagger = None if is_put_back else tagger

    @mecab.deleter
    def mecab(self) -> None:
        self._own_tagger = None

    def _is_overridden(self) -> bool:
        return self._own_tagger is not None or has_replaced_segment(self, MecabWordTokenizer)

    def normalizer(self) -> Normalizer:
        return _NORMALISED if self.normalize_text else _AS_GIVEN

    def splitters(self) -> IdleObjects | None:
        return None if self.do_lower_case or self._terms or self._is_overridden() else self._engine.lattices

    def split_roughly(self, buffers: TextBuffers, special_tokens: Iterable[str]) -> None:
        # Cutting at whitespace keeps the same characters as MeCab, at a fraction of the cost. That is not enough when
        # a later step depends on where words end, as lower-casing and the normalisation of single words do.
        if self._at_whitespace is None or self.do_lower_case or not self.normalize_text or self._is_overridden():
            self.split(buffers, special_tokens)
        else:
            self._at_whitespace.split(buffers)

    def _read_nodes(self, text: str, *attributes: str) -> list[Any]:
        """Attributes of each word. A tagger reuses its nodes' memory, so they are read before it is given back."""
        taggers = self._mecab.checked_taggers
        tagger = taggers.take()
        values = list(map(attrgetter(*attributes), (self._own_tagger or tagger)(text)))
        taggers.give_back(tagger)
        return values

    def _segment_safe_length(self, text: str) -> list[Segment]:
        return locate(text, self._read_nodes(text, "surface", "is_unk"))

    def _analyse(self, text: str) -> list[Segment]:
        if len(text) <= SAFE_CHARS:
            return self._segment_safe_length(text)
        # MeCab chooses a word by its neighbour even across whitespace. Long runs are shortened, so that a window
        # always reaches the word on the other side.
        squeezed = _LONG_WHITESPACE.sub(r"\1", text)
        size = _WINDOW_CHARS if len(squeezed) > SAFE_CHARS else SAFE_CHARS
        segments = segment_in_windows(self._segment_safe_length, squeezed, size)
        return locate(text, ((squeezed[begin:end], unknown) for begin, end, unknown, _ in segments))

    def _tags(self, text: str) -> list[str]:
        if len(text) > SAFE_CHARS:
            raise ValueError(f"Parts of speech are given for at most {SAFE_CHARS:,} characters at a time.")
        return [feature.partition(",")[0] for feature in self._read_nodes(text, "feature_raw")]

    def whitespace_test(self) -> Callable[[str], bool] | None:
        """A test for the characters that MeCab drops. None if that depends on the words around them, or is unknown."""
        tables = self._mecab.tables
        return None if tables is None or tables.surfaces_hold_whitespace else tables.is_whitespace

    def characters(self) -> set[str]:
        dictionary = self._mecab.dictionary()
        dictionary.check_lexicons()
        codes = {code for lexicon in dictionary.lexicons for code in _distinct(lexicon.keys().codes)}
        in_terms = "".join(term.text for term in self._terms.terms) if self._terms else ""
        return {chr(code) for code in codes if code and not 0xD800 <= code <= 0xDFFF}.union(in_terms)

    def options(self) -> JsonObject:
        option = {"mecab_option": self.mecab_option} if self.mecab_option else {}
        return {"mecab_dic": self.mecab_dic, **option, **super().options()}

    def packed(self) -> tuple[JsonObject, dict[str, Content]]:
        return portable.packed(self.options(), self._mecab)

    def _made_again(self) -> Recipe:
        if self._own_tagger is not None:
            raise TypeError(
                "The tagger that was assigned to `mecab` cannot go to another process, which would cut other words "
                "without it. Give its options as `mecab_option` instead."
            )
        return pickled(type(self), self._arguments(), portable.with_paths)

    def _dictionary_fingerprint(self) -> str:
        own = self._own_tagger
        return self._mecab.fingerprint() if own is None else fingerprint_of_tagger(own)

    def dictionary_version(self) -> str | None:
        return package_version(self.mecab_dic, self._mecab.folder) if self._own_tagger is None else None
