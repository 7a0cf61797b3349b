"""A small chat template, conversations for it, and what was trained of them."""

import itertools
import json

from cli import read_sequences, run, write

TEMPLATE = (
    "{% for m in messages %}<{{ m.role }}>\n{{ m.content }}<end>\n{% endfor %}"
    "{% if add_generation_prompt %}<assistant>\n{% endif %}"
)
CHAT = "--chat --chat-template t.jinja"


def message(role, content, **fields):
    return {"role": role, "content": content, **fields}


def turns(*texts):
    """A record in which the user and the assistant take turns."""
    return {"messages": list(map(message, itertools.cycle(["user", "assistant"]), texts))}


def write_chats(records, template=TEMPLATE, name="in.jsonl"):
    write("t.jinja", template)
    write(name, "".join(json.dumps(record) + "\n" for record in records))


def marked(prefix="out"):
    """Each sequence of `bytes` as text, with its trained stretches in guillemets."""
    texts = []
    for ids, mask in zip(read_sequences(prefix), read_sequences(f"{prefix}.mask"), strict=True):
        runs = itertools.groupby(zip(ids, mask, strict=True), lambda pair: pair[1])
        parts = [(bit, bytes(i for i, _ in pairs).decode()) for bit, pairs in runs]
        texts.append("".join(f"«{text}»" if bit else text for bit, text in parts))
    return texts


def encode_chats(records, template=TEMPLATE, options=""):
    write_chats(records, template)
    run(f"encode in.jsonl -t bytes -o out {CHAT} {options}")
    return marked()


def many_chats(count):
    return [
        turns(*(f"{i} é" * (1 + i * j % 23) for j in range(2 + i % 3 * 2))) for i in range(count)
    ]
