"""Encoding texts that are in memory."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tokmill import _native
from tokmill._arrays import Arrays, Ids, integers, path_bytes
from tokmill._errors import UsageError

# In the order of the native enumerations.
SpecialTokens = Literal["match", "text", "error"]
Truncation = Literal["longest_first", "only_first", "only_second"]


class Ragged(Arrays):
    """Rows of different lengths. Row i is the view `values[starts[i] : starts[i + 1]]`."""

    def __init__(self, values: Ids, starts: NDArray[np.int64]) -> None:
        self.values = values
        self.starts = starts

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __repr__(self) -> str:
        return f"<tokmill.Ragged: {len(self):,} rows, {len(self.values):,} values>"

    def _get(self, number: int) -> Ids:
        return self.values[self.starts[number] : self.starts[number + 1]]

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def tolist(self) -> list[list[Any]]:
        return [row.tolist() for row in self]

    def padded(self, value: int = 0, length: int | None = None) -> NDArray[np.int64]:
        """The rows in one array, filled up with `value` to `length` or to the longest."""
        longest = int(self.lengths.max(initial=0))
        length = longest if length is None else length
        if length < longest:
            raise UsageError(f"a row has {longest} ids, which is more than {length}")
        rows = np.full((len(self), length, *self.values.shape[1:]), value, dtype=np.int64)
        rows[np.arange(length) < self.lengths[:, None]] = self.values
        return rows


@dataclass(frozen=True, eq=False)
class Batch(Arrays):
    """A row for each text or pair, or for each window of one. `batch[i]` is `batch.ids[i]`."""

    ids: Ragged
    samples: NDArray[np.int64]
    """For each row, the number of the text or pair that it is from."""
    offsets: Ragged | None = None
    """Each id's first character and the one after its last, in its own text."""
    special_tokens_mask: Ragged | None = None
    """1 for the ids that the template added."""
    sequence_ids: Ragged | None = None
    """0 for the ids of the first text, 1 for those of its pair, and -1 for the template's."""
    type_ids: Ragged | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def _get(self, number: int) -> Ids:
        return self.ids._get(number)


def _position(name: str, value: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise UsageError(f"{name}: {value!r} is not one of {'|'.join(choices)}")
    return choices.index(value)


def _all_of(texts: Iterable[str], name: str) -> tuple[str, ...]:
    if isinstance(texts, str | bytes):
        raise TypeError(f"{name} must be a list of strings, not one")
    return tuple(texts)


class Tokenizer:
    """Takes what `-t` does: a file, a model's folder, a name on the hub, or "bytes".

    It is safe from several threads and after a fork, and pickles as its name.
    """

    def __init__(
        self,
        name_or_path: str | os.PathLike[str],
        *,
        pattern: str | None = None,
        special_tokens: SpecialTokens = "match",
    ) -> None:
        special = _position("special_tokens", special_tokens, get_args(SpecialTokens))
        self._settings = (pattern or "", special)
        self._native = _native.Tokenizer(path_bytes(name_or_path), *self._settings)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self._native.name()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_native.Tokenizer(state["_native"], *state["_settings"]))

    def __repr__(self) -> str:
        return f"<tokmill.Tokenizer {os.fsdecode(self._native.name())!r}>"

    @property
    def vocab_size(self) -> int:
        """One more than the highest id."""
        return self._native.vocabulary_size()

    @property
    def eos_id(self) -> int | None:
        """Of the token that --append-eos would use. None if that is not clear."""
        try:
            return self.token_to_id(self._native.eos_token())
        except UsageError:
            return None

    def token_to_id(self, token: str) -> int | None:
        return self._native.find(token)

    def id_to_token(self, id: int) -> str | None:
        return (self._native.token(int(id)) or None) if 0 <= id < self.vocab_size else None

    def encode(
        self, text: str, pair: str | None = None, *, add_special_tokens: bool = True
    ) -> NDArray[np.int32]:
        texts = (text,) if pair is None else (text, pair)
        return self._native.encode(texts, bool(add_special_tokens))

    def decode(self, ids: ArrayLike, *, skip_special_tokens: bool = False) -> str:
        return self._native.decode(integers(ids, "ids"), bool(skip_special_tokens))

    def encode_batch(
        self,
        texts: Iterable[str],
        pairs: Iterable[str] | None = None,
        *,
        add_special_tokens: bool = True,
        offsets: bool = False,
        special_tokens_mask: bool = False,
        max_length: int | None = None,
        stride: int = 0,
        truncation: Truncation = "longest_first",
        overflow: bool = True,
        threads: int | None = None,
    ) -> Batch:
        """Encodes on native threads, with the GIL released.

        What is longer than `max_length` becomes several rows, which share `stride` ids, unless
        `overflow` is off. `truncation` says which text of a pair is cut. The batch has the mask,
        `sequence_ids` and `type_ids` if there are `pairs` or `special_tokens_mask` is on.
        """
        flat = _all_of(texts, "texts")
        if pairs is not None:
            others = _all_of(pairs, "pairs")
            if len(others) != len(flat):
                raise UsageError(f"there are {len(flat)} texts, but {len(others)} pairs")
            flat = tuple(chain.from_iterable(zip(flat, others, strict=True)))
        if stride < 0 or any(count is not None and count < 1 for count in (max_length, threads)):
            raise UsageError("max_length and threads must be at least 1, and stride at least 0")
        labels = bool(special_tokens_mask) or pairs is not None
        ids, spans, sequences, types, ends, samples = self._native.encode_batch(
            flat,
            pairs is not None,
            bool(add_special_tokens),
            bool(offsets),
            labels,
            max_length or 0,
            stride,
            _position("truncation", truncation, get_args(Truncation)),
            bool(overflow),
            threads or _DEFAULT_THREADS,
        )
        starts = np.concatenate(([0], ends))
        return Batch(
            Ragged(ids, starts),
            samples,
            Ragged(spans.reshape(-1, 2), starts) if offsets else None,
            Ragged((sequences < 0).view(np.uint8), starts) if labels else None,
            Ragged(sequences, starts) if labels else None,
            Ragged(types, starts) if labels else None,
        )


_DEFAULT_THREADS = _native.usable_cpus()
