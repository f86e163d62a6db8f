"""The interface that every word tokenizer has."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple, TypeVar

from jatok.flat.pool import IdleObjects
from jatok.flat.sheet import SHEETS, Sheet
from jatok.system.json_object import JsonObject
from jatok.text.limits import as_plain_text
from jatok.text.normalize import LOWER_CASE, NFKC, UNCHANGED, Normalizer
from jatok.word.splitters import FunctionSplitter, Segment

T = TypeVar("T")


class Word(NamedTuple):
    """A word after normalisation, and where it stands in the text as it was passed."""

    text: str
    start: int
    end: int
    unknown: bool = False


class WordTokenizer:
    """Normalises text and cuts it into words. A new one needs only `segment`."""

    type_name: ClassVar[str | None] = None  # its `word_tokenizer_type` in tokenizer_config.json

    def __init__(
        self, do_lower_case: bool = False, never_split: Iterable[str] | None = None, normalize_text: bool = True
    ) -> None:
        self.do_lower_case = do_lower_case
        self.never_split = list(never_split or ())
        self.normalize_text = normalize_text

    def segment(self, text: str) -> Sequence[Segment]:
        """The words of normalised text, in order, as (begin, end, unknown, other spelling or None)."""
        raise NotImplementedError

    def tokenize(self, text: str, never_split: Iterable[str] | None = None, **_: object) -> list[str]:
        """The words of a text. Those in `never_split` are not lower-cased."""
        return self._read_words(text, never_split or (), False, Sheet.span_texts)

    def words(self, text: str) -> list[Word]:
        """The words of a text with their character positions."""
        return self._read_words(text, (), True, lambda sheet: sheet.located_words(Word))

    def parts_of_speech(self, text: str) -> list[str]:
        """A tag for each of `words(text)`, empty if this tokenizer has none."""
        return [""] * len(self.words(text))

    def options(self) -> JsonObject:
        """The `<type_name>_kwargs` of tokenizer_config.json that make this tokenizer again."""
        return {} if self.normalize_text else {"normalize_text": False}

    def fingerprint(self) -> str:
        """Differs between two machines whose dictionaries could give different words."""
        return type(self).__name__

    def dictionary_version(self) -> str | None:
        """The dictionary's name and release, such as "sudachidict-core 20250825", if it has one."""
        return None

    def characters(self) -> set[str]:
        """Every character in the dictionary's words."""
        raise ValueError("Only a MeCab dictionary lists its characters. Give the initial alphabet in a file.")

    # The pipeline calls the next four on whole sheets.

    def normalizer(self) -> Normalizer:
        return NFKC if self.normalize_text else UNCHANGED

    def split(self, sheet: Sheet, special_tokens: Iterable[str]) -> None:
        self._segment_sheet(sheet)
        if self.do_lower_case:
            LOWER_CASE.rewrite_words(sheet, {*self.never_split, *special_tokens})

    def split_roughly(self, sheet: Sheet, special_tokens: Iterable[str]) -> None:
        """Like `split`, for a caller that needs the words' characters but not their boundaries."""
        self.split(sheet, special_tokens)

    def splitters(self) -> IdleObjects | None:
        """Kernels that do all that `split` does with the present settings, if there are such."""
        return None

    def _segment_sheet(self, sheet: Sheet) -> None:
        FunctionSplitter(self.segment).split(sheet)

    def _read_words(self, text: str, special_tokens: Iterable[str], aligned: bool, read: Callable[[Sheet], T]) -> T:
        sheet = SHEETS.take()
        sheet.reset(aligned)
        self.normalizer().load(sheet, text if type(text) is str else as_plain_text(text))
        self.split(sheet, special_tokens)
        words = read(sheet)
        sheet.give_back()
        return words


OWN_TOKENIZE = WordTokenizer.tokenize  # noted now, as programs patch the class itself too


class LibraryWordTokenizer(WordTokenizer):
    """A word tokenizer whose dictionary is opened again, not copied, when it is copied or unpickled."""

    def _arguments(self) -> JsonObject:
        return {"do_lower_case": self.do_lower_case, "never_split": self.never_split, **self.options()}

    def _assigned(self) -> dict[str, object]:
        """What a program has put in the place of our own parts. No argument can say it."""
        return {name: value for name, value in vars(self).items() if hasattr(WordTokenizer, name)}

    def _made_again(self) -> tuple[object, ...]:
        """A function, and the arguments with which it makes this tokenizer in another process."""
        return partial(type(self), **self._arguments()), ()

    def __reduce__(self) -> tuple[object, ...]:
        return *self._made_again(), self._assigned() or None

    def __copy__(self) -> "LibraryWordTokenizer":
        copied = type(self)(**self._arguments())
        for name, value in self._assigned().items():
            setattr(copied, name, value)
        return copied

    def __deepcopy__(self, _: object) -> "LibraryWordTokenizer":
        return self.__copy__()


def locate(text: str, words: Iterable[tuple[str, bool]]) -> list[Segment]:
    """Positions for (surface, unknown) pairs that occur in `text` in this order."""
    segments: list[Segment] = []
    end = 0
    for surface, unknown in words:
        begin = text.find(surface, end)
        if begin < 0:  # the library spelled it differently
            segments.append((end, min(end + len(surface), len(text)), unknown, surface))
        else:
            segments.append((begin, begin + len(surface), unknown, None))
        end = segments[-1][1]
    return segments


def trim_whitespace(text: str, segments: Iterable[Segment]) -> list[Segment]:
    """Strips each word, and drops those that are only whitespace."""
    trimmed: list[Segment] = []
    for begin, end, unknown, spelling in segments:
        word = text[begin:end] if spelling is None else spelling
        if not (kept := word.strip()):
            continue
        if spelling is None:
            begin += word.index(kept)
            trimmed.append((begin, begin + len(kept), unknown, None))
        else:
            trimmed.append((begin, end, unknown, kept))
    return trimmed
