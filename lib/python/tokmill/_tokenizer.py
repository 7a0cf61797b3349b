"""Encoding texts that are in memory."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tokmill import _native
from tokmill._arrays import IGNORED, Arrays, Ids, integers, path_bytes
from tokmill._errors import UsageError

SpecialTokens = Literal["match", "text", "error"]
Truncation = Literal["longest_first", "only_first", "only_second"]
TrainOn = Literal["assistant", "last", "all"]
Conversation = Sequence[Mapping[str, Any]] | Mapping[str, Any]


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


class Chats(NamedTuple):
    """A row for each conversation."""

    ids: Ragged
    mask: Ragged
    """1 for the ids that are trained."""

    @property
    def labels(self) -> Ragged:
        """The ids, with -100 for those that are not trained. They are not shifted."""
        return Ragged(np.where(self.mask.values, self.ids.values, IGNORED), self.ids.starts)


def _record_of(conversation: Conversation) -> str:
    record = conversation if isinstance(conversation, Mapping) else {"messages": conversation}
    return json.dumps(dict(record))


def _all_of(texts: Iterable[str], name: str) -> tuple[str, ...]:
    if isinstance(texts, str | bytes):
        raise TypeError(f"{name} must be a list of strings, not one")
    return tuple(texts)


def _name_of(choice: object) -> str:
    """A member of an enum of strings is a string itself, which str() would spell otherwise."""
    return choice if isinstance(choice, str) else str(choice)


class Tokenizer:
    """Takes what `-t` does: a file, a model's folder, a name on the hub, or "bytes".

    It is safe from several threads and after a fork, and pickles as its name.
    """

    _chat: tuple[object, _native.ChatTokenizer] | None = None  # The last, after its settings.

    def __init__(
        self,
        name_or_path: str | os.PathLike[str],
        *,
        pattern: str | None = None,
        special_tokens: SpecialTokens = "match",
        rules: Literal["file", "transformers4", "transformers5"] | None = None,
        special: Mapping[str, int] | None = None,
    ) -> None:
        declared = tuple((special or {}).items())
        self._settings = (pattern or "", _name_of(special_tokens), rules or "", declared)
        self._native = _native.Tokenizer(path_bytes(name_or_path), *self._settings)
        for message in self._native.warnings():
            warnings.warn(message, stacklevel=2)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self._native.name(), "_chat": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        settings = state["_settings"]
        if len(settings) == 2:  # Pickled by a release that read no configs.
            pattern, treatment = settings
            settings = (pattern, ("match", "text", "error")[treatment], "file", ())
        native = _native.Tokenizer(state["_native"], *settings)
        vars(self).update(state, _native=native, _settings=settings)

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
            _name_of(truncation),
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

    def encode_chats(
        self,
        conversations: Iterable[Conversation],
        *,
        template: str | os.PathLike[str] | None = None,
        variables: Mapping[str, Any] | None = None,
        date: str | None = None,
        train_on: TrainOn = "assistant",
        threads: int | None = None,
    ) -> Chats:
        """Does what `--chat` does, on native threads.

        Each conversation is a list of messages, or a record such as
        `{"messages": [...], "tools": [...]}`. `template` is the path of a file.
        """
        if threads is not None and threads < 1:
            raise UsageError("threads must be at least 1")
        spelled = tuple((name, json.dumps(value)) for name, value in (variables or {}).items())
        settings = (path_bytes(template or ""), spelled, str(date or ""), _name_of(train_on))
        chat = self._chat
        if chat is None or chat[0] != settings or template:
            chat = self._chat = (settings, _native.ChatTokenizer(self._native, *settings))
            for message in chat[1].warnings():
                warnings.warn(message, stacklevel=2)
        records = tuple(map(_record_of, conversations))
        ids, mask, ends, losses = chat[1].encode(records, threads or _DEFAULT_THREADS)
        for message in losses:
            warnings.warn(message, stacklevel=2)
        starts = np.concatenate(([0], ends))
        return Chats(Ragged(ids, starts), Ragged(mask, starts))


_DEFAULT_THREADS = _native.usable_cpus()
