from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any


class Grouped[Key: Hashable](Mapping[Key, list[Any]]):
    """Each key's distinct values, sorted. Most keys have one and are never asked for, so lists are made on demand."""

    def __init__(self, keys: Sequence[Key], values: Sequence[Any]) -> None:
        self._last = last = dict(zip(keys, values, strict=True))
        self._others: dict[Key, list[Any]] = defaultdict(list)
        if len(last) < len(keys):
            for key, value in [pair for pair in zip(keys, values, strict=True) if last[pair[0]] != pair[1]]:
                self._others[key].append(value)

    def __getitem__(self, key: Key) -> list[Any]:
        return sorted({self._last[key], *self._others.get(key, ())})

    def __contains__(self, key: object) -> bool:
        return key in self._last

    def __iter__(self) -> Iterator[Key]:
        return iter(self._last)

    def __len__(self) -> int:
        return len(self._last)
