"""The measurements. Each suite yields the rows of its table for one tokenizer."""

import os
import shutil
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchmark import inputs, module, transforms
from benchmark.catalog import hub_file
from benchmark.corpora import CORPORA, corpus
from benchmark.formats import FORMATS, packed
from benchmark.inputs import MB
from benchmark.references import library_for
from benchmark.runner import Job, Measurement, PeerError, Runner, ToolError, summarize
from benchmark.storage import say

Row = dict[str, str]
FIRST_CHECKPOINT = 0.25  # Seconds into a run.


@dataclass(frozen=True)
class Plan:
    runner: Runner
    corpus_names: list[str]
    slow_peer_bytes: int
    gigatoken: bool
    sequences: int

    def corpora(self) -> Iterator[tuple[str, Path]]:
        for name in self.corpus_names:
            path = corpus(name) if name in CORPORA else Path(name)
            yield f"{path.stem} ({path.stat().st_size / MB:,.0f} MB)", path

    def prose(self) -> Iterator[tuple[str, Path]]:
        """Of the built-in corpora only prose; a user's own are taken as they come."""
        names = [name for name in self.corpus_names if name not in CORPORA] or ["prose"]
        return replace(self, corpus_names=names).corpora()


def _cost(measurement: Measurement) -> Row:
    return {"seconds": f"{measurement.seconds:.3f}", "peak MiB": f"{measurement.peak_mib:,.0f}"}


def _ratio(numerator: Measurement, denominator: Measurement) -> str:
    return f"{numerator.seconds / denominator.seconds:.2f}"


def _require_reference_ids(runner: Runner, tokenizer: Path, text: Path) -> None:
    library = library_for(tokenizer.suffix)
    if not runner.same_ids(tokenizer, text, library, tokenizer):
        raise ToolError(f"tokmill's ids differ from those of {library} for {tokenizer}")


def _rivals(plan: Plan, tokenizer: Path) -> Iterator[tuple[str, Path]]:
    """The libraries besides the reference that may have this tokenizer, and their file for it."""
    scratch = plan.runner.scratch
    if tokenizer.name == "tokenizer.json" and (twin := inputs.tiktoken_twin(tokenizer, scratch)):
        yield "tiktoken", twin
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

    _require_reference_ids(runner, tokenizer, head)
    yield "tokmill", "", partial(runner.tokmill, tokenizer, whole)
    yield contender(library_for(tokenizer.suffix), tokenizer, head)
    for library, file in _rivals(plan, tokenizer):
        text = whole if library == "gigatoken" else head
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
                **_cost(result),
                "MB/s": f"{path.stat().st_size / MB / result.seconds:,.1f}",
                "time / tokmill's": _ratio(result, results[0]),
                "note": note,
            }


def threads(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """One thread against all."""
    runners = (replace(plan.runner, threads=1), plan.runner)
    for label, path in plan.corpora():
        one, many = plan.runner.compare([partial(r.tokmill, tokenizer, path) for r in runners])
        yield {
            "corpus": label,
            "seconds on one": f"{one.seconds:.3f}",
            **_cost(many),
            "speed-up": _ratio(one, many),
        }


def linear(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """An unbroken run of 20 MB against one of 2 MB."""
    for kind in inputs.RUN_ALPHABETS:
        texts = [inputs.unbroken_run(kind, size) for size in (2 * MB, 20 * MB)]
        options = ("--input-format", "text", "--doc", "file")
        small, large = plan.runner.compare(
            [partial(plan.runner.tokmill, tokenizer, text, *options) for text in texts]
        )
        yield {
            "run": kind,
            "seconds on 2 MB": f"{small.seconds:.3f}",
            **_cost(large),
            "ratio": _ratio(large, small),
        }


def memory(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """Peak resident memory, from a single run."""
    run = partial(plan.runner.tokmill, tokenizer)
    yield {"input": "code", **_cost(run(corpus("code")))}
    one_document = run(inputs.code_as_one_document(), "--doc", "file")
    yield {"input": "code as one document", **_cost(one_document)}
    yield {"input": "50 million short lines", **_cost(run(inputs.short_lines(50_000_000)))}


def added(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """The code corpus with identifiers from it as added tokens."""
    if tokenizer.name != "tokenizer.json":
        return
    runner, code, counts = plan.runner, corpus("code"), (0, 1000, 100_000)
    files = [inputs.with_added_tokens(tokenizer, count, runner.scratch) for count in counts]
    for file in files:
        _require_reference_ids(runner, file, inputs.head(code, 2 * MB, runner.scratch))
    results = runner.compare([partial(runner.tokmill, file, code) for file in files])
    for count, result in zip(counts, results, strict=True):
        yield {"added tokens": f"{count:,}", **_cost(result), "ratio": _ratio(result, results[0])}


def formats(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """CPU time over that of bare decompression plus the plain run. Targets: 1.2, and 256 MiB."""
    if missing := [tool for tool in ("zstd", "igzip") if not shutil.which(tool)]:
        raise ToolError(f"{' and '.join(missing)} not found; Debian's packages are zstd and isal")
    runner = plan.runner
    for label, path in plan.corpora():
        plain_job = partial(runner.tokmill, tokenizer, path)
        for name in FORMATS:
            file = packed(path, name)
            job = partial(runner.tokmill, tokenizer, file)
            plain_job()
            expected = runner.checksums()
            job()
            if runner.checksums() != expected:
                raise ToolError(f"{file} and {path} give different datasets")
            jobs = [plain_job, partial(runner.decompress, file), job]
            plain, bare, ours = runner.compare(jobs, warm=[plain_job, job])
            yield {
                "corpus": label,
                "format": name,
                "plain CPU s": f"{plain.cpu_seconds:.3f}",
                "bare CPU s": f"{bare.cpu_seconds:.3f}",
                "CPU s": f"{ours.cpu_seconds:.3f}",
                "ratio": f"{ours.cpu_seconds / (plain.cpu_seconds + bare.cpu_seconds):.2f}",
                **_cost(ours),
            }


def checkpoints(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """The default against --no-checkpoint, in pairs. Target: 3%. Syncs need --scratch on a disk."""
    for label, path in plan.corpora():
        job = partial(plan.runner.tokmill, tokenizer, path)
        pairs = plan.runner.pairs(partial(job, "--no-checkpoint"), job)
        without, default = map(summarize, zip(*pairs, strict=True))
        costs = [on.seconds / off.seconds - 1 for off, on in pairs]
        cpu_costs = [on.cpu_seconds / off.cpu_seconds - 1 for off, on in pairs]
        yield {
            "corpus": label,
            "seconds without": f"{without.seconds:.3f}",
            **_cost(default),
            "cost": f"{statistics.median(costs):+.1%}",
            "range over pairs": f"{min(costs):+.1%} to {max(costs):+.1%}",
            "CPU cost": f"{statistics.median(cpu_costs):+.1%}",
            "note": "ends before a checkpoint" if default.seconds < FIRST_CHECKPOINT else "",
        }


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
        **_cost(ours),
        "fairseq's seconds": f"{theirs.seconds:.1f}",
        "speed-up": _ratio(theirs, ours),
        "note on fairseq": f"{note}; start-up and imports left out",
    }


def datasets(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """merge and verify against cp, and each dataset command's peak memory at two sizes."""
    for _, path in plan.prose():
        yield from transforms.rows(plan.runner, tokenizer, path)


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
        **_cost(ours),
        "peer": peer,
        "its seconds": f"{theirs.seconds:.3f}" if theirs else "",
        "speed-up": _ratio(theirs, ours) if theirs else "",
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
    _require_reference_ids(runner, trained, inputs.head(text, 2 * MB, runner.scratch))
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
    if "code" in plan.corpus_names:
        ((label, path),) = replace(plan, corpus_names=["code"]).corpora()
        ours = runner.tokmill_learn("train", path, "--vocab-size=32000")
        yield {"corpus": label, "job": "train 32000"} | _beside(ours, "", None, "2 GiB")


def readers(plan: Plan, _: Path) -> Iterator[Row]:
    """tokmill.Dataset beside fairseq's, Megatron-Core's and Hugging Face's readers"""
    return module.reading(plan.runner, plan.sequences)


def batches(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """tokmill.Tokenizer's encode_batch beside Hugging Face's"""
    if library_for(tokenizer.suffix) != "tokenizers":
        raise ToolError(f"Hugging Face tokenizers does not load {tokenizer}")
    for _, path in plan.prose():
        head = inputs.head(path, plan.slow_peer_bytes, plan.runner.scratch)
        for row in module.batches(plan.runner, tokenizer, head):
            yield {"corpus": f"{path.stem} ({head.stat().st_size / MB:,.0f} MB)"} | row


Suite = Callable[[Plan, Path], Iterator[Row]]
SUITES: dict[str, Suite] = {
    s.__name__: s
    for s in (
        encode,
        threads,
        linear,
        memory,
        added,
        formats,
        checkpoints,
        datasets,
        learn,
        fairseq,
        readers,
        batches,
    )
}
WITHOUT_TOKENIZER = {"learn", "fairseq", "readers"}
