"""Reading datasets."""

import operator
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from tokmill import _native
from tokmill._arrays import IGNORED, Arrays, Ids, integers, path_bytes
from tokmill._errors import Error, UsageError
from tokmill._origins import Origin, parse_origins


class Gathered(NamedTuple):
    ids: NDArray[np.int64]
    """A row for each sequence."""
    lengths: NDArray[np.int64]
    """How many of each row's ids are no padding."""


class TrainingBatch(NamedTuple):
    """The first four have a row for each sequence, and the names that models take."""

    input_ids: NDArray[np.int64]
    labels: NDArray[np.int64]
    """The ids, with -100 for padding and what is not trained. They are not shifted."""
    attention_mask: NDArray[np.int64]
    position_ids: NDArray[np.int64]
    """From 0 in each document of a packed row, and in any padding."""
    boundaries: NDArray[np.int32]
    """Where each of those begins in the flattened batch, and where the last ends."""


class Dataset(_native.Dataset):
    """A .bin and .idx in Megatron's or fairseq's format, mapped into memory.

    `dataset[i]` is a read-only view of sequence i. A slice, or a list of numbers, gives a list of
    views. A view keeps the mapping alive. A dataset pickles as its path.
    """

    def __init__(self, prefix: str | os.PathLike[str]) -> None:
        super().__init__(path_bytes(prefix))
        self.prefix = str(Path(os.fsdecode(self._prefix())).absolute())

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, key: slice | Sequence[int] | Ids) -> list[Ids]: ...  # type: ignore[overload-overlap]
        @overload
        def __getitem__(self, key: SupportsIndex) -> Ids: ...
        def __getitem__(self, key: Any) -> Ids | list[Ids]: ...

    def _select(self, key: Any) -> Ids | list[Ids]:
        """For all that the native indexing does not answer itself."""
        if isinstance(key, slice):
            return [self[number] for number in range(len(self))[key]]
        if isinstance(key, tuple):
            raise TypeError("a dataset has one dimension: write [i][j], or [[i, j]] for several")
        if np.ndim(key) == 0:
            return self._sequence(operator.index(key))
        return [self[number] for number in integers(key, "an index").tolist()]

    def __iter__(self) -> Iterator[Ids]:
        return (self[number] for number in range(len(self)))

    def __reversed__(self) -> Iterator[Ids]:
        return (self[number] for number in reversed(range(len(self))))

    def __reduce__(self) -> tuple[Any, ...]:
        return _open, (type(self), self.prefix), vars(self)

    def __repr__(self) -> str:
        return f"<tokmill.Dataset {self.prefix!r}: {len(self):,} sequences of {self.dtype}>"

    @property
    def dtype(self) -> np.dtype[np.integer[Any]]:
        return self.tokens.dtype

    @property
    def documents(self) -> "Documents":
        """A view for each document, of the ids of all its sequences."""
        return Documents(self)

    @property
    def document_starts(self) -> NDArray[np.int64]:
        """Each document's first sequence, and then the number of sequences."""
        if self.format == "fairseq":
            return np.arange(len(self) + 1, dtype=np.int64)
        return self._document_starts()

    def _layer(self, name: str) -> "Dataset | None":
        prefix = f"{self.prefix}.{name}"
        if not Path(f"{prefix}.idx").exists():
            return None
        layer = Dataset(prefix)
        if len(layer) != len(self):
            raise Error(f"{prefix} has {len(layer)} sequences, but {self.prefix} has {len(self)}")
        return layer

    @cached_property
    def mask(self) -> "Dataset | None":
        """Of conversations: `mask[i]` has a 1 for each id of sequence i that is trained."""
        return self._layer("mask")

    @cached_property
    def boundaries(self) -> "Dataset | None":
        """Of packed rows: where the documents of each begin, and where its last ends."""
        return self._layer("boundaries")

    @cached_property
    def origins(self) -> "Origins | None":
        """`origins[i]` lists where sequence i came from: one, or in a packed row one a document."""
        layer = self._layer("origins")
        return None if layer is None else Origins(layer)

    def labels(self, index: SupportsIndex) -> NDArray[np.int64]:
        """A sequence's ids, with -100 for padding and what is not trained."""
        labels: NDArray[np.int64] = self.batch([operator.index(index)]).labels[0]
        return labels

    def batch(
        self, indices: ArrayLike, *, length: int | None = None, pad_id: int = 0
    ) -> TrainingBatch:
        """As `gather`, with all that a step of training needs."""
        numbers = integers(indices, "indices")
        ids, lengths = self.gather(numbers, length=length, pad_id=pad_id)
        columns = np.arange(ids.shape[1])
        begins = (columns == 0) | (columns == lengths[:, None])
        if self.boundaries is not None:
            for row, bounds in enumerate(self.boundaries[numbers]):
                begins[row, bounds[bounds < len(columns)]] = True
                lengths[row] = min(lengths[row], bounds[-1])
            begins &= columns <= lengths[:, None]
        attended = columns < lengths[:, None]
        trained = attended
        if self.mask is not None:
            trained = attended & (self.mask.gather(numbers, length=len(columns)).ids != 0)
        return TrainingBatch(
            ids,
            np.where(trained, ids, IGNORED),
            attended.astype(np.int64),
            columns - np.maximum.accumulate(np.where(begins, columns, 0), axis=1),
            np.append(np.flatnonzero(begins), ids.size).astype(np.int32),
        )

    def gather(self, indices: ArrayLike, *, length: int | None = None, pad_id: int = 0) -> Gathered:
        """Copies sequences into one int64 array, cut or padded to `length` or to the longest."""
        if length is not None and length < 0:
            raise UsageError("length cannot be negative")
        width = -1 if length is None else length
        return Gathered(*self._gather(integers(indices, "indices"), width, pad_id))

    def windows(
        self, length: int, *, step: int | None = None, dtype: DTypeLike | None = None
    ) -> "Windows":
        """Stretches of `length` ids, across sequences, that begin every `step` ids.

        By default they do not overlap. A shorter rest at the end is left out. They are views,
        unless a `dtype` asks for copies.
        """
        return Windows(self, length, length if step is None else step, dtype)


def _open(kind: type[Dataset], prefix: str) -> Dataset:
    """Leaves out a subclass's own constructor, as pickle does."""
    dataset = kind.__new__(kind)
    Dataset.__init__(dataset, prefix)
    return dataset


class Origins:
    def __init__(self, layer: Dataset) -> None:
        self._entries = layer

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: SupportsIndex) -> list[Origin]:
        return parse_origins(self._entries[operator.index(index)].tobytes())

    def __iter__(self) -> Iterator[list[Origin]]:
        return (self[number] for number in range(len(self)))


class Documents(Arrays):
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    def __len__(self) -> int:
        return self.dataset._document_count()

    def _get(self, number: int) -> Ids:
        return self.dataset._document(number)


class Windows(Arrays):
    def __init__(self, dataset: Dataset, length: int, step: int, dtype: DTypeLike | None) -> None:
        if length < 1 or step < 1:
            raise UsageError("length and step must be at least 1")
        self.dataset = dataset
        self.length = operator.index(length)
        self.step = operator.index(step)
        self.dtype = dtype

    def __len__(self) -> int:
        return max(0, (len(self.dataset.tokens) - self.length) // self.step + 1)

    def _get(self, number: int) -> Ids:
        window = self.dataset.tokens[number * self.step : number * self.step + self.length]
        return window if self.dtype is None else window.astype(self.dtype)
