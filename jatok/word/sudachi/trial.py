"""Compares new tables with the installed SudachiPy, on texts that are dense in what its rules are about."""

import random
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from jatok.flat.buffer import UNKNOWN_WORD, WORD
from jatok.flat.text_buffers import TextBuffers
from jatok.text.normalize import UNCHANGED
from jatok.word.lattice.tables import LatticeTables
from jatok.word.sudachi.opening import Sudachi
from jatok.word.sudachi.projections import PROJECTIONS
from jatok.word.sudachi.rules import SudachiRules
from jatok.word.sudachi.search import SudachiLattice

PIECES = {
    "numerals": [*"0123,,..〇一二五十百千万億兆円，．５Ⅳ½第 ", "000", "1,000.5", "二千〇五万", "1.2.3", "一一", "万一"],
    "katakana": [
        *"アイウカスタトンァィャッーヽヴ・゛のｰ",
        "コンピュータ",
        "ニュウス",
        "センター",
        "アイス",
        "ﾊﾞ",
        "ネット",
    ],
    "long sounds": [*"ー-⁓〜〰～－ｰすごいアa1", "ーー"],
    "readings": [*"漢字々(（)）かカー\u0301a", "(かん)", "（カンジ）", "(あいうえお)", "徳島", "()"],
    "capitals": [*"aAbZＡｚİΣσßǅЯяé\u0301 1.㍿㌔ﷺ™ゞ", "NHK", "iPhone", "Tシャツ", "か゛", "は\u309a"],
    "emoji": [*"😀👍🏽🏿\u200d\u200c\ufe0f❤#⃣𠮷あaア々", "(^_^)", "👨\u200d👩"],
    "whitespace": [*" \t\n\r\v\x1c\x85\xa0\u3000\u2028あa¨゛", "東京", "New York", "  "],
    "parts and forms": [
        *"のをたな…𠮟",
        "選挙管理委員会",
        "外国人参政権",
        "引越",
        "附属品",
        "行なっ",
        "打込む",
        "美しく",
        "です",
    ],
}
_TEXTS_OF_A_KIND = 150


def dense_texts(pieces: Sequence[str], count: int) -> list[str]:
    chance = random.Random(0)
    return ["".join(chance.choices(pieces, k=chance.randrange(1, 14))) for _ in range(count)]


def find_mismatches(
    tables: LatticeTables, rules: SudachiRules, sudachi: Sudachi, more_texts: list[str]
) -> NDArray[np.int32]:
    """The numbers of the texts that differ in any mode, with any projection that the tables serve."""
    kinds = [*PIECES.values(), [piece for pieces in PIECES.values() for piece in pieces]]
    texts = [text for pieces in kinds for text in dense_texts(pieces, _TEXTS_OF_A_KIND)] + more_texts
    names = [name for name, form in PROJECTIONS.items() if form.field == rules.field]
    mismatches, buffers = [], TextBuffers()
    for mode, name in product("ABC", names):
        lattice, analyser = SudachiLattice(tables, rules, mode), sudachi.new_analyser(mode, None, name)
        for number, text in enumerate(texts):
            buffers.reset(False)
            UNCHANGED.load(buffers, text)
            spellings = lattice.cut(buffers, PROJECTIONS[name].style, lambda _: [], True) or []
            pairs = zip(buffers.spans.copy().tolist(), spellings, strict=True)
            ours = [(*span, text[span[0] : span[1]] if spelling is None else spelling) for span, spelling in pairs]
            words = analyser.tokenize(text)
            if ours != [(w.begin(), w.end(), UNKNOWN_WORD if w.is_oov() else WORD, w.surface()) for w in words]:
                mismatches.append(number)
    return np.array(mismatches, np.int32)
