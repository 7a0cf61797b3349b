"""What datasets and tokenizers share: checks of arguments, and lists of arrays."""

import operator
import os
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ids = NDArray[np.integer[Any]]
IGNORED = -100  # The label that PyTorch's losses pass over.


def path_bytes(path: str | os.PathLike[str]) -> bytes:
    """The system would stop at a NUL, and open another file."""
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded


def integers(values: ArrayLike, name: str) -> NDArray[np.int64]:
    """One dimension of whole numbers. Floats and booleans are refused, never rounded."""
    array = np.asarray(values)
    if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise TypeError(f"{name} must be a list or an array of integers")
    if array.dtype == np.uint64:  # What is out of range must stay so, and not turn negative.
        array = np.minimum(array, np.uint64(np.iinfo(np.int64).max))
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
