"""Suites that set encode beside other tokenizers."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmark import inputs
from benchmark.inputs import MB
from benchmark.plan import Plan, Row, cost, ratio, require_reference_ids
from benchmark.references import library_for
from benchmark.runner import Job, PeerError, ToolError
from benchmark.storage import say, write_jsonl

RUN_BYTES, REFERENCE_RUN_BYTES = 100 * MB, 4 * MB


def _is_wordpiece_or_unigram(tokenizer: Path) -> bool:
    """Older files do not name their model's type."""
    return "merges" not in json.loads(tokenizer.read_bytes())["model"]


def _rivals(plan: Plan, tokenizer: Path) -> Iterator[tuple[str, Path]]:
    """The libraries besides the reference that may have this tokenizer, and their file for it."""
    scratch = plan.runner.scratch
    if tokenizer.name == "tokenizer.json" and (twin := inputs.tiktoken_twin(tokenizer, scratch)):
        yield "tiktoken", twin
    if tokenizer.name == "tokenizer.json" and _is_wordpiece_or_unigram(tokenizer):
        yield from (("tokie", tokenizer), ("nanotoken", tokenizer))
    if plan.gigatoken:
        yield "gigatoken", tokenizer


def _contenders(plan: Plan, tokenizer: Path, whole: Path) -> Iterator[tuple[str, str, Job]]:
    """Each tool's name, a note on how far it is comparable, and its job. Checks the ids."""
    runner = plan.runner
    head = inputs.head(whole, plan.slow_peer_bytes, runner.scratch)

    def contender(library: str, file: Path, text: Path, *notes: str) -> tuple[str, str, Job]:
        scale = whole.stat().st_size / text.stat().st_size
        if scale > 1:
            notes += (f"scaled from the first {text.stat().st_size / MB:.0f} MB",)
        return library, "; ".join(notes), partial(runner.peer, library, file, text, scale)

    require_reference_ids(runner, tokenizer, head)
    yield "tokmill", "", partial(runner.tokmill, tokenizer, whole)
    yield contender(library_for(tokenizer.suffix), tokenizer, head)
    for library, file in _rivals(plan, tokenizer):
        text = head if library == "tiktoken" else whole
        try:
            same = runner.same_ids(tokenizer, text, library, file)
        except PeerError as error:
            say(f"{library} is left out: {str(error).splitlines()[-1]}")
        else:
            yield contender(library, file, text, *([] if same else ["ITS IDS DIFFER"]))
    yield "dd", "copies the corpus", partial(runner.dd, whole)


def encode(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """JSONL to a file of ids, beside other tools."""
    for label, path in plan.corpora():
        tools, notes, jobs = zip(*_contenders(plan, tokenizer, path), strict=True)
        results = plan.runner.compare(jobs, warm=jobs[1:-1])  # All but tokmill and dd.
        for tool, note, result in zip(tools, notes, results, strict=True):
            yield {
                "corpus": label,
                "tool": tool,
                **cost(result),
                "MB/s": f"{path.stat().st_size / MB / result.seconds:,.1f}",
                "time / tokmill's": ratio(result, results[0]),
                "note": note,
            }


def rivals(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """Only tokmill against gigatoken, which is quick. --chart draws it."""
    if not plan.gigatoken:
        return
    runner = plan.runner
    for label, path in plan.corpora():
        same = runner.same_ids(tokenizer, path, "gigatoken", tokenizer)
        jobs: list[Job] = [
            partial(runner.tokmill, tokenizer, path),
            partial(runner.peer, "gigatoken", tokenizer, path),
            partial(runner.dd, path),
        ]
        ours, theirs, floor = runner.compare(jobs, warm=jobs[:2])
        yield {
            "corpus": label,
            **cost(ours),
            "gigatoken's seconds": f"{theirs.seconds:.3f}",
            "speed-up": ratio(theirs, ours),
            "dd's seconds": f"{floor.seconds:.3f}",
            "ids": "equal" if same else "DIFFER",
        }


def tiktoken(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """Only tokmill against tiktoken, on the whole of each corpus. Target: 30."""
    runner = plan.runner
    file = tokenizer if tokenizer.suffix == ".tiktoken" else None
    if tokenizer.name == "tokenizer.json":
        file = inputs.tiktoken_twin(tokenizer, runner.scratch)
    if file is None:
        say(f"{tokenizer} is left out, as it is none of OpenAI's encodings")
        return
    for label, path in plan.corpora():
        same = runner.same_ids(tokenizer, path, "tiktoken", file)
        jobs: list[Job] = [
            partial(runner.tokmill, tokenizer, path),
            partial(runner.peer, "tiktoken", file, path),
        ]
        ours, theirs = runner.compare(jobs, warm=jobs)
        yield {
            "corpus": label,
            **cost(ours),
            "tiktoken's seconds": f"{theirs.seconds:.3f}",
            "speed-up": ratio(theirs, ours),
            "ids": "equal" if same else "DIFFER",
        }


def unbroken(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """An unbroken 100 MB, per byte against the reference library on 4 MB of it. Target: 20."""
    runner, library = plan.runner, library_for(tokenizer.suffix)
    record = runner.scratch / "run.jsonl"
    for kind in inputs.RUN_ALPHABETS:
        head, whole = (inputs.unbroken_run(kind, n) for n in (REFERENCE_RUN_BYTES, RUN_BYTES))
        write_jsonl(record, [head.read_text(encoding="utf-8")])
        runner.tokmill(tokenizer, head, *inputs.ONE_DOCUMENT)
        try:
            theirs = runner.peer(library, tokenizer, record, with_load=False)
        except PeerError as error:
            say(f"{kind} is left out, as {library} fails: {str(error).splitlines()[-1]}")
            continue
        if not runner.same_outputs():
            raise ToolError(f"tokmill's ids differ from those of {library} on {kind}: {tokenizer}")
        (ours,) = runner.compare([partial(runner.tokmill, tokenizer, whole, *inputs.ONE_DOCUMENT)])
        our_ns = 1e9 * ours.seconds / whole.stat().st_size
        their_ns = 1e9 * theirs.seconds / head.stat().st_size
        yield {
            "run": kind,
            **cost(ours),
            "ns a byte": f"{our_ns:.1f}",
            "tool": library,
            "its ns a byte": f"{their_ns:.1f}",
            "speed-up": f"{their_ns / our_ns:.1f}",
        }
