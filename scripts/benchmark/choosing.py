"""Suites on the commands that choose documents."""

import json
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmark import inputs, similarity
from benchmark.corpora import corpus
from benchmark.plan import Plan, Row, cost, ratio
from benchmark.runner import CAPPED, Measurement
from benchmark.storage import write_jsonl, write_text
from benchmark.transforms import DatasetRunner

AGAINST_BYTES = 50 * inputs.MB
SAMPLE_BYTES = 8 * inputs.MB
SHORT_DOCUMENTS = 200_000


class ChoosingRunner(DatasetRunner):
    def datatrove(self, records: Path) -> dict[str, Any]:
        peer = (os.environ["DATATROVE_PYTHON"], "-m", "benchmark.minhash_peer", records)
        return dict(json.loads(self._run(*CAPPED, *peer)[1]))

    def grep(self, prefix: Path, text: str) -> Measurement:
        return self._run(self.program, "grep", prefix, text, "-j", str(self.threads))[0]


def _runner(plan: Plan) -> ChoosingRunner:
    return ChoosingRunner(plan.runner.scratch, plan.runner.threads, plan.runner.runs)


def choosing(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """Against encode. Targets: --origins 1.05, dedup 1, --near 3, decontaminate 2, and 384 MiB."""
    ours = _runner(plan)
    against = inputs.head(corpus("prose"), AGAINST_BYTES, ours.scratch)
    for label, path in plan.corpora():
        whole = ours.scratch / "whole"
        encode = partial(ours.command, "encode", path, "-t", tokenizer)
        encode(into=whole.name)
        jobs = {
            "encode": encode,
            "encode --origins": partial(encode, "--origins"),
            "dedup": partial(ours.command, "dedup", whole),
            "dedup --near": partial(ours.command, "dedup", whole, "--near"),
            "decontaminate": partial(ours.command, "decontaminate", whole, "--against", against),
            "mix": partial(ours.command, "mix", f"{whole}=1"),
            "grep": partial(ours.grep, whole, "all rights reserved"),
        }
        results = ours.compare(list(jobs.values()))
        for name, result in zip(jobs, results, strict=True):
            yield {"corpus": label, "job": name, **cost(result), "times": ratio(result, results[0])}
        ours.clear("whole", "result")
    against.unlink()


def similar(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """--near against exact Jaccard similarity, beside datatrove. Targets: 99%, 0.1%, 100 times."""
    ours = _runner(plan)
    for label, path in plan.corpora():
        lines = inputs.sample(path, path.stat().st_size // SAMPLE_BYTES + 1).read_bytes()
        # datatrove's tokenizer of words takes gigabytes for a huge text.
        texts = [json.loads(line)["text"][:20_000] for line in lines.splitlines()]
        texts = similarity.with_planted_copies(texts)
        best = similarity.best_earlier_matches(texts)
        records = ours.scratch / "planted.jsonl"
        write_jsonl(records, texts)
        ours.command("encode", records, "-t", tokenizer, into="whole")
        ours.command("dedup", ours.scratch / "whole", "--near")
        listed = (ours.scratch / "result.removed.jsonl").read_bytes().splitlines()
        mine = similarity.score(best, {json.loads(line)["document"] for line in listed})
        peer = ours.datatrove(records)
        theirs = similarity.score(best, set(peer["removed"]))

        ours.command("encode", path, "-t", tokenizer, into="whole")
        (near,) = ours.compare([partial(ours.command, "dedup", ours.scratch / "whole", "--near")])
        peer_seconds = peer["seconds"] * path.stat().st_size / records.stat().st_size
        yield {
            "corpus": label,
            "similar": f"{mine.similar:,}",
            "removed": f"{mine.recall:.2%}",
            "by datatrove": f"{theirs.recall:.2%}",
            "different": f"{mine.different:,}",
            "lost": f"{mine.loss:.2%}",
            "lost by datatrove": f"{theirs.loss:.2%}",
            "times as fast, for each core": f"{peer_seconds / near.cpu_seconds:,.0f}",
        }
        ours.clear("whole", "result", "planted")


def tenfold(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """dedup on ten times as many short documents, in 64M. Targets: 10 times, and no more memory."""
    ours = _runner(plan)
    words = corpus("prose").read_text()[: 30 * inputs.MB].split()
    page = " ".join(words[:60])
    kinds: dict[str, Callable[[int], str]] = {
        "lines, each twice": lambda n: f"{n // 2} " + " ".join(words[n // 2 : n // 2 + 20]),
        "copies of one page": lambda n: f"{page} {n}",
    }
    for kind, line in kinds.items():
        for name, count in {"small": SHORT_DOCUMENTS, "large": 10 * SHORT_DOCUMENTS}.items():
            text = ours.scratch / "lines.txt"
            write_text(text, (line(number) + "\n" for number in range(count)))
            ours.command("encode", text, "-t", tokenizer, "--input-format=text", into=name)
        for options in ((), ("--near",)):
            job = partial(ours.command, "dedup", "--memory", "64M", *options)
            small, large = ours.compare(
                [partial(job, ours.scratch / n) for n in ("small", "large")]
            )
            yield {
                "documents": kind,
                "job": " ".join(("dedup", *options)),
                **cost(large),
                "times as long": ratio(large, small),
                "peak MiB for a tenth": f"{small.peak_mib:,.0f}",
            }
    ours.clear("small", "large", "lines", "result")
