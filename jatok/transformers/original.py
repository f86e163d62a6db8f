"""transformers' own `BertJapaneseTokenizer`: how ours takes its name, and how it stays usable afterwards."""

import copyreg
import gc
import sys
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING

from jatok.system.forks import import_module

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizer


MODULE = "transformers.models.bert_japanese.tokenization_bert_japanese"
_NAME = "BertJapaneseTokenizer"
_KEPT_AS = "_replaced_by_jatok"


def original_class() -> "type[PreTrainedTokenizer]":
    """The same class before and after `register()`."""
    module = import_module(MODULE)
    original: type[PreTrainedTokenizer] = getattr(module, _KEPT_AS, None) or getattr(module, _NAME)
    return original


def replace(module: ModuleType) -> None:
    theirs, ours = getattr(module, _NAME), import_module("jatok.transformers.tokenizer").BertJapaneseTokenizer
    if theirs is ours:
        return
    setattr(module, _KEPT_AS, theirs)
    copyreg.pickle(theirs, _reduce)  # pickle would look the class up by its name, and find another
    # Each of transformers' packages remembers the names that it was asked for. transformers also imports itself a
    # second time, so the copy that a program holds may no longer be in sys.modules: only the collector finds that one.
    imported = [vars(each) for name, each in list(sys.modules.items()) if _is_transformers(name) and each]
    for names in (*imported, *gc.get_referrers(theirs)):
        if type(names) is dict and names.get(_NAME) is theirs and _is_transformers(names.get("__name__")):
            names[_NAME] = ours


def _is_transformers(module_name: object) -> bool:
    return str(module_name).partition(".")[0] == "transformers"


def _reduce(tokenizer: "PreTrainedTokenizer") -> tuple[Callable[[], object], tuple[()], object]:
    return _blank, (), tokenizer.__getstate__()


def _blank() -> object:
    return object.__new__(original_class())


def restore(blank: "PreTrainedTokenizer", state: dict[str, object]) -> None:
    """Makes an object that pickle has just created the original tokenizer that was pickled."""
    object.__setattr__(blank, "__class__", original_class())
    blank.__setstate__(state)
