"""Where a dataset's documents came from."""

import json
import struct
from typing import Any, NamedTuple

from tokmill._errors import Error

HEADER = struct.Struct("<QQII")


class Origin(NamedTuple):
    path: str | None
    """None if it is not known, like the line."""
    line: int | None
    fields: dict[str, Any]
    """Those that `--keep` named."""
    offset: int
    """How many ids of the document, as it was encoded, come before."""


def parse_origins(entries: bytes) -> list[Origin]:
    """Of one sequence of the layer."""
    origins, at = [], 0
    try:
        while at < len(entries):
            line, offset, path_size, fields_size = HEADER.unpack_from(entries, at)
            texts = struct.Struct(f"{path_size}s{fields_size}s")
            path, fields = texts.unpack_from(entries, at + HEADER.size)
            kept = json.loads(fields or b"{}")
            origins.append(Origin(path.decode() or None, line if path else None, kept, offset))
            at += HEADER.size + texts.size
    except (struct.error, ValueError) as error:
        raise Error("the origins are damaged") from error
    return origins or [Origin(None, None, {}, 0)]
