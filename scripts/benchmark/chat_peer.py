"""Times apply_chat_template with masks. It runs beside Transformers 5, and saves what it made."""

import json
import sys
import time
from pathlib import Path

from transformers import AutoTokenizer  # type: ignore[import-not-found]


def main(model: str, template: str, records: str, output: str) -> None:
    tokenizer = AutoTokenizer.from_pretrained(model)
    source = Path(template).read_text(encoding="utf-8")
    start = time.perf_counter()
    chats = [json.loads(line)["messages"] for line in Path(records).read_bytes().splitlines()]
    ids: list[list[int]] = []
    for at in range(0, len(chats), 1000):  # In batches, so that its tokenizer uses all threads.
        ids += tokenizer.apply_chat_template(
            chats[at : at + 1000], chat_template=source, return_assistant_tokens_mask=True
        )["input_ids"]
    print(time.perf_counter() - start)
    Path(output).write_text(json.dumps(ids))


main(*sys.argv[1:])
