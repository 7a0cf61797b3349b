"""Times datatrove's MinHash signatures, and prints which texts share a bucket with an earlier one.

Its later stages remove those, or one of their cluster in their place, and are not timed.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from datatrove.pipeline.dedup.minhash import (  # type: ignore[import-not-found]
    MinhashDedupSignature,
)


def main(records: str) -> None:
    texts = [json.loads(line)["text"] for line in Path(records).read_bytes().splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        step = MinhashDedupSignature(folder)
    step.get_shingles("This loads the tokenizer of words.")
    start = time.process_time()
    shingles = map(step.get_shingles, texts)
    signatures: list[Any] = [step.get_signature(each) if each.size else [] for each in shingles]
    seconds = time.process_time() - start

    seen: set[tuple[int, ...]] = set()
    removed = []
    for number, signature in enumerate(signatures):
        buckets = {(band, *values) for band, values in enumerate(signature)}
        if buckets & seen:
            removed.append(number)
        seen |= buckets
    print(json.dumps({"seconds": seconds, "removed": removed}))


main(*sys.argv[1:])
