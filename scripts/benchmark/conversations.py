"""The suites on --chat. They use the templates that come with TRL."""

import json
import os
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmark import inputs
from benchmark.dataset import read_sequences
from benchmark.plan import Plan, Row, cost, ratio
from benchmark.runner import ToolError

TEMPLATES = ("smollm2", "llama3_1", "qwen3", "qwen3_training")
MESSAGE_LENGTHS = (150, 900, 300, 1500)  # In characters: questions are short, and answers long.
ROLES = ("user", "assistant")


def _messages(corpus: Path) -> Iterator[str]:
    lengths = cycle(MESSAGE_LENGTHS)
    with corpus.open("rb") as file:
        for line in file:
            text, at = json.loads(line)["text"], 0
            while at < len(text):
                start, at = at, at + next(lengths)
                yield text[start:at]


def _write_chats(corpus: Path, turns: int, path: Path) -> Path:
    texts = _messages(corpus)
    with path.open("w", encoding="utf-8") as file:
        while len(some := list(islice(texts, turns))) == turns:
            messages = [{"role": r, "content": t} for r, t in zip(cycle(ROLES), some, strict=False)]
            print(json.dumps({"messages": messages}, ensure_ascii=False), file=file)
    return path


def _template(name: str) -> Path:
    return Path(os.environ["CHAT_TEMPLATES"], f"{name}.jinja")


def _options(name: str) -> tuple[str, ...]:
    return "--chat", "--rules", "transformers5", "--chat-template", str(_template(name))


def chat(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """--chat. Targets: 50 times apply_chat_template, half of plain encode's rate, 256 MiB."""
    runner, model = plan.runner, tokenizer.parent
    for label, corpus in plan.prose():
        records = _write_chats(corpus, 4, runner.scratch / "chats.jsonl")
        head = inputs.head(records, plan.slow_peer_bytes, runner.scratch)
        scale = records.stat().st_size / head.stat().st_size
        for name in TEMPLATES:
            runner.tokmill(model, head, *_options(name))
            theirs, ids = runner.chat_peer(model, _template(name), head, scale)
            if ids != read_sequences(runner.scratch / "tokmill"):
                raise ToolError(f"tokmill's ids differ from those of Transformers for {name}")
            ours, plain = runner.compare(
                [
                    partial(runner.tokmill, model, records, *_options(name)),
                    partial(runner.tokmill, model, corpus),
                ]
            )
            yield {
                "corpus": label,
                "template": name,
                **cost(ours),
                "rate / plain encode's": ratio(plain, ours),
                "speed-up over Transformers": ratio(theirs, ours),
            }


def turns(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """The same text in conversations of ever more turns. Target: the same time."""
    runner = plan.runner
    for label, corpus in plan.prose():
        files = [
            _write_chats(corpus, n, runner.scratch / f"turns-{n}.jsonl") for n in (10, 100, 1000)
        ]
        results = runner.compare(
            [partial(runner.tokmill, tokenizer.parent, file, *_options("qwen3")) for file in files]
        )
        for file, result in zip(files, results, strict=True):
            yield {"corpus": label, "turns": file.stem.removeprefix("turns-"), **cost(result)}
            file.unlink()
