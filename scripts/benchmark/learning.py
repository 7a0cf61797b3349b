"""Suites for the commands that learn from text: fairseq-preprocess, vocab, phrases and train."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmark import inputs
from benchmark.catalog import hub_file
from benchmark.inputs import MB
from benchmark.plan import Plan, Row, cost, ratio, require_reference_ids
from benchmark.runner import Measurement, Runner, ToolError


def _against_fairseq(plan: Plan, whole: Path, vocabulary: list[Path]) -> Row:
    runner = plan.runner
    head = inputs.head(whole, plan.slow_peer_bytes, runner.scratch)
    scale = whole.stat().st_size / head.stat().st_size
    options: list[str | Path] = ["--encode", vocabulary[0]] if vocabulary else []
    our_job = partial(runner.tokmill_fairseq, whole, *options)
    their_job = partial(runner.fairseq, head, vocabulary, scale)

    theirs = their_job()
    runner.tokmill_fairseq(head, *options)
    if not runner.same_folders():
        raise ToolError("tokmill's files differ from those of fairseq")
    if scale > 1:
        ours, theirs = runner.compare([our_job, their_job], warm=[their_job])
        note = f"scaled from the first {head.stat().st_size / MB:.0f} MB"
    else:
        (ours,) = runner.compare([our_job])
        note = "a single run"
    return {
        **cost(ours),
        "fairseq's seconds": f"{theirs.seconds:.1f}",
        "speed-up": ratio(theirs, ours),
        "note on fairseq": f"{note}; start-up and imports left out",
    }


def fairseq(plan: Plan, _: Path) -> Iterator[Row]:
    """fairseq-preprocess and the RoBERTa recipe, on prose as plain lines. Always GPT-2."""
    if "FAIRSEQ_PYTHON" not in os.environ:
        raise ToolError("fairseq is installed with micromamba; put that on PATH")
    gpt2 = [hub_file("openai-community/gpt2", name) for name in ("vocab.json", "merges.txt")]
    for label, path in plan.prose():
        lines = inputs.plain_lines(path, plan.runner.scratch)
        size = f"{lines.stat().st_size / MB:,.0f}"
        for job, vocabulary in (("words", []), ("RoBERTa recipe", gpt2)):
            row = {"corpus": label, "MB of lines": size, "job": job}
            yield row | _against_fairseq(plan, lines, vocabulary)
        lines.unlink()


def _beside(ours: Measurement, peer: str, theirs: Measurement | None, target: str) -> Row:
    return {
        **cost(ours),
        "peer": peer,
        "its seconds": f"{theirs.seconds:.3f}" if theirs else "",
        "speed-up": ratio(theirs, ours) if theirs else "",
        "target": target,
    }


def _against_learner(runner: Runner, command: str, text: Path, peer: str, target: int) -> Row:
    size = ["32000"] if command == "train" else []
    our_job = partial(runner.tokmill_learn, command, text, *(f"--vocab-size={n}" for n in size))
    theirs = runner.learning_peer(command, text, *size)
    our_job()
    if not runner.same_learned(command):
        raise ToolError(f"the results of tokmill {command} differ from those of {peer}")
    (ours,) = runner.compare([our_job], warm=[our_job])
    return {"job": " ".join([command, *size])} | _beside(ours, peer, theirs, f"{target} times")


def _trained_against_stock(runner: Runner, text: Path) -> Row:
    runner.tokmill_learn("train", text, "--vocab-size=50257", "--special=<|endoftext|>")
    trained = runner.learned.rename(runner.scratch / "trained.json")
    require_reference_ids(runner, trained, inputs.head(text, 2 * MB, runner.scratch))
    files = (trained, hub_file("openai-community/gpt2", "tokenizer.json"))
    ours, stock = runner.compare([partial(runner.tokmill, file, text) for file in files])
    return {"job": "encode 50257"} | _beside(ours, "stock GPT-2", stock, "as fast")


def learn(plan: Plan, _: Path) -> Iterator[Row]:
    """vocab, phrases and train on prose, and train's memory on code. Other libraries run once."""
    runner = plan.runner
    for label, path in plan.prose():
        row = {"corpus": label}
        lines = inputs.plain_lines(path, runner.scratch)
        yield row | _against_learner(runner, "vocab", lines, "gensim scan_vocab", 20)
        inputs.replace_underscores(lines)
        yield row | _against_learner(runner, "phrases", lines, "gensim Phrases", 10)
        lines.unlink()
        yield row | _against_learner(runner, "train", path, "BpeTrainer", 10)
        yield row | _trained_against_stock(runner, path)
    for label, path in replace(plan, corpus_names=plan.names_of("code")).corpora():
        ours = runner.tokmill_learn("train", path, "--vocab-size=32000")
        yield {"corpus": label, "job": "train 32000"} | _beside(ours, "", None, "2 GiB")
