"""Sudachi, through our own lattice or through SudachiPy."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

from jatok.flat.pool import Pool
from jatok.flat.text_buffers import TextBuffers
from jatok.system.arguments import check_choice
from jatok.system.json_object import JsonObject
from jatok.word.analyser import AnalyserWordTokenizer, Spellings
from jatok.word.engines import EngineChoice, SudachiEngine
from jatok.word.library import Recipe, segment_in_windows, trim_whitespace
from jatok.word.snapshot import has_replaced_segment
from jatok.word.splitters import Segment
from jatok.word.store import Content, pickled
from jatok.word.sudachi import portable
from jatok.word.sudachi.model import SAFE_CHARS, model_of
from jatok.word.sudachi.opening import open_sudachi
from jatok.word.sudachi.projections import AS_WRITTEN, PROJECTIONS, Form, TermInText
from jatok.word.sudachi.rules import TRIMS
from jatok.word.sudachi.search import SudachiLattice
from jatok.word.terms.term_set import Term

if TYPE_CHECKING:
    import sudachipy


SplitMode = Literal["A", "B", "C"]  # from the shortest words to the longest
Edition = Literal["small", "core", "full"]
Projection = Literal[
    "surface",
    "normalized",
    "reading",
    "dictionary",
    "dictionary_and_surface",
    "normalized_and_surface",
    "normalized_nouns",
]
Morpheme: TypeAlias = "sudachipy.Morpheme"

_WINDOW_CHARS = 8192
# Sudachi is faster when it reads less of each entry. It needs these two to join numerals and katakana.
_FIELDS_THAT_SHAPE_WORDS = {"pos", "normalized_form"}


class SudachiWordTokenizer(AnalyserWordTokenizer):
    """Cuts words as Sudachi does. It takes the options of transformers' `sudachi_kwargs`.

    Args:
        do_lower_case, never_split, normalize_text: As for `WordTokenizer`.
        trim_whitespace: Strip each word, and drop those that are only whitespace, which Sudachi gives as words.
        sudachi_split_mode: "A" gives the shortest words, and "C" the longest.
        sudachi_config_path: Sudachi's JSON configuration, or a file with it. User dictionaries go in its `userDict`.
        sudachi_resource_dir: A folder in which to look for the files that the configuration names.
        sudachi_dict_type: "small", "core", "full", or a dictionary file. With None, the configuration's `systemDict`.
        sudachi_projection: A form to give in the place of each word's own spelling, such as "normalized".
        engine: What searches the dictionary: jatok's "lattice", or "sudachipy". Both give the same words.
            "auto" takes the lattice, which is faster, wherever it can.

    >>> SudachiWordTokenizer(sudachi_split_mode="B").tokenize("選挙管理委員会")
    ['選挙', '管理', '委員会']
    """

    type_name = "sudachi"
    _is_repeatable = True
    _has_word_forms = False  # whether jatok spells the words, where SudachiPy would by a projection

    def __init__(
        self,
        do_lower_case: bool = False,
        never_split: Iterable[str] | None = None,
        normalize_text: bool = True,
        trim_whitespace: bool = False,
        sudachi_split_mode: SplitMode = "A",
        sudachi_config_path: str | os.PathLike[str] | None = None,
        sudachi_resource_dir: str | os.PathLike[str] | None = None,
        sudachi_dict_type: Edition | str | os.PathLike[str] | None = "core",
        sudachi_projection: Projection | None = None,
        engine: SudachiEngine = "auto",
    ) -> None:
        super().__init__(do_lower_case, never_split, normalize_text)
        check_choice("engine", engine, get_args(SudachiEngine))
        check_choice("sudachi_split_mode", sudachi_split_mode, get_args(SplitMode))
        self.trim_whitespace = trim_whitespace
        # As in transformers, these two are for reading: assigning to them changes nothing.
        self.split_mode = self._split_mode = sudachi_split_mode
        self.projection = self._projection = sudachi_projection
        self._config_path, self._resource_dir, self._dict_type = (
            None if path is None else os.fspath(path)
            for path in (sudachi_config_path, sudachi_resource_dir, sudachi_dict_type)
        )
        self._sudachi = open_sudachi(self._config_path, self._resource_dir, self._dict_type)
        # A configuration file can set a projection, or plugins that read any field.
        self._is_plain = not (self._has_word_forms or sudachi_projection or sudachi_config_path or sudachi_resource_dir)
        fields = _FIELDS_THAT_SHAPE_WORDS if self._is_plain else None
        self._analysers = Pool(partial(self._sudachi.new_analyser, sudachi_split_mode, fields, sudachi_projection))
        self._analysers.give_back(self._analysers.take())  # refuses a wrong projection now, not at the first text
        self._form = self._chosen_form()
        self._is_respelled = self._form != AS_WRITTEN
        is_spelled_twice = self._has_word_forms and self._sudachi.settings.projection not in (None, "surface")
        obstacle = "it has both a word form and a projection" if is_spelled_twice else None
        doubt = "a subclass has replaced `segment`" if self._is_overridden() else None
        model = model_of(self._sudachi, self._form.field)
        self._engine = EngineChoice(engine, model, sudachi_split_mode, obstacle, doubt)

    def _chosen_form(self) -> Form:
        return PROJECTIONS[self._projection or self._sudachi.settings.projection or "surface"]

    def _is_overridden(self) -> bool:
        return has_replaced_segment(self, SudachiWordTokenizer)

    def _search(self, lattice: SudachiLattice, buffers: TextBuffers) -> Spellings | None:  # type: ignore[override]
        keeps_written = self._is_respelled and self._terms is not None
        if keeps_written:
            buffers.words_wanted = 0  # only its spelling tells whether a word gives a token
        style = self._form.style | TRIMS if self.trim_whitespace else self._form.style
        return lattice.cut(buffers, style, self._analyse, keeps_written)

    def _morphemes(self, text: str) -> Iterable[Morpheme]:
        analyser = self._analysers.take()
        morphemes: Iterable[Morpheme] = analyser.tokenize(text)
        self._analysers.give_back(analyser)
        return morphemes

    def _segment_untrimmed(self, text: str) -> list[Segment]:
        try:
            morphemes = self._morphemes(text)
        except self._sudachi.error as error:
            # Its limit also applies after its own normalisation, so only trying tells whether a text fits.
            if "too long" not in str(error) or len(text) <= SAFE_CHARS:
                raise
            return segment_in_windows(self._segment_untrimmed, text, min(len(text) // 2, _WINDOW_CHARS))
        if self._is_plain:
            return [(word.begin(), word.end(), word.is_oov(), None) for word in morphemes]
        return [(word.begin(), word.end(), word.is_oov(), self._spelling(word)) for word in morphemes]

    def _spelling(self, morpheme: Morpheme) -> str | None:
        """The spelling that a projection gives a word, or None if it is the text's own."""
        spelling: str = morpheme.surface()
        return None if spelling == morpheme.raw_surface() else spelling

    def _analyse(self, text: str) -> list[Segment]:
        segments = self._segment_untrimmed(text)
        return trim_whitespace(text, segments) if self.trim_whitespace else segments

    def _tags(self, text: str) -> list[str]:
        try:
            morphemes = self._morphemes(text)
        except self._sudachi.error as error:
            raise ValueError(f"Parts of speech are given for a short text at a time. Sudachi says: {error}") from error
        return [w.part_of_speech()[0] for w in morphemes if not self.trim_whitespace or w.surface().strip()]

    def _ignores_case(self) -> bool:
        return True  # as Sudachi does with its own words

    def _term_spelling(self, term: Term, text: str, parts: Sequence[Segment]) -> str | None:
        written = text[parts[0][0] : parts[-1][1]]
        spelled = "".join(spelling or text[begin:end] for begin, end, _, spelling in parts)
        spelling = self._form.of(TermInText(term, written, spelled))
        return None if spelling == written else spelling

    def options(self) -> JsonObject:
        optional = {
            "trim_whitespace": self.trim_whitespace,
            "sudachi_config_path": self._config_path,
            "sudachi_resource_dir": self._resource_dir,
            "sudachi_projection": self._projection,
        }
        return {
            "sudachi_split_mode": self._split_mode,
            "sudachi_dict_type": self._dict_type,
            **{name: value for name, value in optional.items() if value},
            **super().options(),
        }

    def packed(self) -> tuple[JsonObject, dict[str, Content]]:
        options, files = portable.packed(self.options(), self._sudachi.settings)
        if files:
            self._sudachi.files.refuse_if_changed()
        return options, files

    def _made_again(self) -> Recipe:
        return pickled(type(self), self._arguments(), portable.with_paths)

    def _dictionary_fingerprint(self) -> str:
        return self._sudachi.fingerprint()

    def dictionary_version(self) -> str | None:
        return self._sudachi.version
