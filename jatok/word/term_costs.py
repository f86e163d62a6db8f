"""Chooses context ids and costs with which a term joins its own parts, and does nothing else.

The analyser can already cover a term with shorter words. To its neighbours, such a path is only the left id of its
first word, the right id of its last, and its total cost. An entry with the same ids and cost only has to win the tie
with that path. It then wins wherever the path won, and loses wherever it lost: to 東京 / 都, if the term is 京都.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

_MOST_ENTRIES = 64  # for one term
HIGHEST_COST = 32_767  # both analysers keep a cost in 16 bits
_NO_PATH = 1 << 40
# Words of each kind that stands beside a term. An entry that is not the best beside any of them is left out.
_NEIGHBOURS = """
の は を に が と で も や へ から まで より など という として だ な です である する し さ れる た て ない いる
ある この その お 及び 又は また 、 。 ・ 「 」 ( ) - 1 一 第 年 人 等 的 者 後 中 上 内 各 同 新 大 氏 さん 市
法 こと 場合 規定 必要 会社 当該 現在 東京 日本 田中 太郎 高い 行う テスト ヌヮヴ abc
"""


class Entry(NamedTuple):
    left_id: int
    right_id: int
    cost: int


class Analyser(NamedTuple):
    """What a dictionary says of words and their neighbours."""

    # For a text and a position in it, a row for each word that can come next: its end, left id, right id and cost.
    words_at: Callable[[str, int], list[tuple[int, int, int, int]]]
    connections: NDArray[np.int16]  # [left id of a word, right id of the word before]
    skips_spaces: bool  # or takes them for words
    prefers_longer: bool  # of two words that end together at one cost


class TermCosts:
    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser
        self.added: dict[str, list[Entry]] = {}  # the entries that will be compiled together
        words = [word for text in _NEIGHBOURS.split() for word in analyser.words_at(text, 0) if word[0] == len(text)]
        # 0 is the id of either end of the text.
        self._before = analyser.connections[:, sorted({0, *(right for _, _, right, _ in words)})]
        self._after = analyser.connections[sorted({0, *(left for _, left, _, _ in words)})].T

    def add(self, terms: Iterable[str]) -> None:
        """Shorter terms go first, because a longer one must also beat the paths through them."""
        for term in sorted(set(terms), key=lambda term: (len(term), term)):
            self.added[term] = self._entries(term)

    def _words_at(self, text: str, begin: int) -> list[tuple[int, int, int, int]]:
        start = len(text) - len(text[begin:].lstrip(" ")) if self._analyser.skips_spaces else begin
        ends = range(start + 1, len(text) + 1)
        added = [(end, *entry) for end in ends for entry in self.added.get(text[start:end], ())]
        return self._analyser.words_at(text, begin) + added

    def _entries(self, term: str) -> list[Entry]:
        lefts, rights, costs = self._paths(term)
        if not costs.size:
            return []
        before, after = self._before[lefts], self._after[rights]
        with_before = costs[:, :, None] + before[:, None, :]
        with_after = costs[:, :, None] + after[None, :, :]
        is_useful = (with_before == with_before.min(axis=0)).any(axis=2)
        is_useful &= (with_after == with_after.min(axis=1, keepdims=True)).any(axis=2)
        rows, columns = np.nonzero(is_useful & (costs < _NO_PATH // 2))
        alone = costs[rows, columns] + before[rows, 0] + after[columns, 0]
        best = np.argsort(alone, kind="stable")[:_MOST_ENTRIES]
        rows, columns = rows[best], columns[best]
        chosen = costs[rows, columns]
        if not self._analyser.prefers_longer:
            # More for a longer term, so that it also beats shorter ones that are added later.
            chosen -= 2 * len(term) - 1
        chosen -= max(0, int(chosen[0]) - HIGHEST_COST)
        chosen = chosen.clip(-HIGHEST_COST, HIGHEST_COST)
        return list(map(Entry, lefts[rows].tolist(), rights[columns].tolist(), chosen.tolist()))

    def _paths(self, term: str) -> tuple[Numbers, Numbers, Numbers]:
        """Left ids, right ids, and for each pair the cost of the cheapest path through the term."""
        lefts = np.zeros(0, np.int64)
        arriving: dict[int, dict[int, Numbers]] = {0: {}}  # [position][right id] has a cost for each of `lefts`
        for begin in range(len(term)):
            if begin not in arriving or not (words := self._words_at(term, begin)):
                continue
            _, word_lefts, _, word_costs = np.array(words, np.int64).T
            if begin == 0:
                lefts = np.array(sorted(set(word_lefts.tolist())))
                totals = np.where(word_lefts[:, None] == lefts, 0, _NO_PATH)
            else:
                steps = self._analyser.connections[word_lefts[:, None], list(arriving[begin])]
                totals = (steps[:, :, None] + np.array(list(arriving[begin].values()))).min(axis=1)
            for (end, _, right, _), total in zip(words, totals + word_costs[:, None], strict=True):
                by_right = arriving.setdefault(end, {})
                by_right[right] = np.minimum(by_right[right], total) if right in by_right else total
        whole = arriving.get(len(term), {})
        return lefts, np.array(list(whole), np.int64), np.array(list(whole.values()), np.int64).T
