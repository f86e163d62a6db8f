"""Refuses a damaged Sudachi dictionary before any index in it is followed."""

from pathlib import Path

from jatok.word.lattice.derive import Numbers


class DamagedDictionary(ValueError):
    """Names the file and the fix."""


class CheckedFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def _damaged(self, reason: str) -> DamagedDictionary:
        return DamagedDictionary(f"The Sudachi dictionary {self.path} is damaged: {reason}. Install it again.")

    def _require(self, condition: object, reason: str) -> None:
        if not condition:
            raise self._damaged(reason)

    def _pick(self, items: Numbers, places: Numbers) -> Numbers:
        self._require(not len(places) or 0 <= places.min() <= places.max() < len(items), "it points outside itself")
        picked: Numbers = items[places]
        return picked
