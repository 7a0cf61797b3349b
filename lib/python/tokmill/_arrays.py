"""What the sequences of arrays share."""

import operator
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ids = NDArray[np.integer[Any]]


def integers(values: ArrayLike, name: str) -> NDArray[np.int64]:
    """One dimension of whole numbers. Floats and booleans are refused, never rounded."""
    array = np.asarray(values)
    if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise TypeError(f"{name} must be a list or an array of integers")
    return np.ascontiguousarray(array, dtype=np.int64)


class Arrays(Sequence[Ids]):
    """A list of arrays that are made when they are asked for."""

    @abstractmethod
    def _get(self, number: int) -> Ids: ...

    @overload
    def __getitem__(self, key: SupportsIndex) -> Ids: ...
    @overload
    def __getitem__(self, key: slice) -> list[Ids]: ...
    def __getitem__(self, key: SupportsIndex | slice) -> Ids | list[Ids]:
        if isinstance(key, slice):
            return [self._get(number) for number in range(len(self))[key]]
        number, count = operator.index(key), len(self)
        if not -count <= number < count:
            raise IndexError(f"there is no item {number}: there are {count}")
        return self._get(number % count)
