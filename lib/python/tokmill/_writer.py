"""Writing datasets."""

import json
import os
import tempfile
import warnings
from pathlib import Path
from types import TracebackType
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tokmill import _native
from tokmill._arrays import integers, path_bytes
from tokmill._errors import UsageError
from tokmill._options import Format
from tokmill._program import call
from tokmill._tokenizer import Tokenizer


class Writer:
    """Writes ids as a dataset, which appears whole when it is closed, or not at all.

    A `tokenizer` goes into the manifest, and sets the type of the ids and their range. Without one
    they are int32, unless `dtype` says otherwise.
    """

    def __init__(
        self,
        prefix: str | os.PathLike[str],
        tokenizer: Tokenizer | str | os.PathLike[str] | None = None,
        *,
        format: Format = "megatron",
        dtype: Literal["auto"] | DTypeLike = "auto",
    ) -> None:
        if "://" in os.fspath(prefix):
            raise UsageError("a Writer needs a prefix on a disk, not a URL; merge() uploads to S3")
        if isinstance(tokenizer, str | os.PathLike):
            tokenizer = Tokenizer(tokenizer)
        type_name = dtype if isinstance(dtype, str) else np.dtype(dtype).name
        native = None if tokenizer is None else tokenizer._native
        # The working folder may change before it is closed.
        self.prefix = os.path.join(os.getcwd(), prefix)  # noqa: PTH109, PTH118
        self.counts: dict[str, int] | None = None
        """Those of the manifest, once it is closed."""
        self._shape = {"format": format, "dtype": type_name}
        self._staging: tempfile.TemporaryDirectory[str] | None = None
        # The program writes these, so that its Arrow never meets a pyarrow in this process.
        if format in ("hf", "parquet"):
            folder = Path(self.prefix).parent
            folder.mkdir(parents=True, exist_ok=True)
            self._staging = tempfile.TemporaryDirectory(prefix=".tokmill-", dir=folder)
            format, type_name = "megatron", "auto"
        self._native = _native.Writer(path_bytes(self._first_prefix()), format, type_name, native)
        for message in self._native.warnings:
            warnings.warn(message, stacklevel=2)

    def _first_prefix(self) -> str:
        return self.prefix if self._staging is None else f"{self._staging.name}/ids"

    def add(self, ids: ArrayLike, mask: ArrayLike | None = None) -> None:
        """Adds a document. A `mask` has a 1 for each id that is trained. All have one, or none."""
        if mask is not None:
            flags = np.asarray(mask)
            mask = flags.astype(np.int64) if flags.dtype == np.bool_ else flags
        self._native.add(integers(ids, "ids"), None if mask is None else integers(mask, "mask"))

    def close(self) -> None:
        """Publishes the dataset."""
        if self.counts is not None:
            return
        try:
            counts = json.loads(self._native.publish())
            if self._staging is not None:
                call("convert", self._first_prefix(), self._shape, False, output=self.prefix)
            self.counts = counts
        finally:
            self.discard()

    def discard(self) -> None:
        """Leaves whatever was at the prefix."""
        self._native.discard()
        if self._staging is not None:
            self._staging.cleanup()

    def __enter__(self) -> "Writer":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if kind is None:
            self.close()
        else:
            self.discard()
