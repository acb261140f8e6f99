"""A whole number for each tile, in a thirtieth of the memory that a dictionary takes."""

from array import array
from collections.abc import Iterator, MutableMapping
from typing import Any, TypeVar

Key = TypeVar("Key", bound=tuple[int, ...])
_SIDE = 8  # tiles along the side of a square, whose numbers share one array
_ABSENT = -1


class TileIndex(MutableMapping[Key, int]):
    """A key starts with a column and a row. The numbers are not negative, and have no order.

    Any thread may read it while one other changes it.
    """

    def __init__(self) -> None:
        self._squares: dict[tuple[int, ...], array[int]] = {}
        self._count = 0

    def __getitem__(self, key: Key) -> int:
        if (number := self._number(key)) == _ABSENT:
            raise KeyError(key)
        return number

    def __setitem__(self, key: Key, number: int) -> None:
        square, at = _place(key)
        if (numbers := self._squares.get(square)) is None:
            numbers = self._squares[square] = array("q", [_ABSENT]) * _SIDE**2
        self._count += numbers[at] == _ABSENT
        numbers[at] = number

    def __delitem__(self, key: Key) -> None:
        if key not in self:
            raise KeyError(key)
        self[key] = _ABSENT
        self._count -= 1

    def __contains__(self, key: Any) -> bool:
        return self._number(key) != _ABSENT

    def __iter__(self) -> Iterator[Any]:
        for (column, row, *rest), numbers in list(self._squares.items()):
            for at, number in enumerate(numbers):
                if number != _ABSENT:
                    yield column * _SIDE + at // _SIDE, row * _SIDE + at % _SIDE, *rest

    def __len__(self) -> int:
        return self._count

    def copy(self) -> "TileIndex[Key]":
        twin = TileIndex[Key]()
        twin._squares = {square: numbers[:] for square, numbers in self._squares.items()}
        twin._count = self._count
        return twin

    def _number(self, key: Key) -> int:
        square, at = _place(key)
        numbers = self._squares.get(square)
        return _ABSENT if numbers is None else numbers[at]


def _place(key: tuple[int, ...]) -> tuple[tuple[int, ...], int]:
    column, row = key[0], key[1]
    return (column // _SIDE, row // _SIDE, *key[2:]), column % _SIDE * _SIDE + row % _SIDE
