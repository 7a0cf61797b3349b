"""Suites on the cost of input formats, checkpoints and the dataset commands."""

import shutil
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmark import transforms
from benchmark.formats import FORMATS, packed
from benchmark.plan import Plan, Row, cost
from benchmark.runner import ToolError, summarize

FIRST_CHECKPOINT = 0.25  # Seconds into a run.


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
                **cost(ours),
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
            **cost(default),
            "cost": f"{statistics.median(costs):+.1%}",
            "range over pairs": f"{min(costs):+.1%} to {max(costs):+.1%}",
            "CPU cost": f"{statistics.median(cpu_costs):+.1%}",
            "note": "ends before a checkpoint" if default.seconds < FIRST_CHECKPOINT else "",
        }


def datasets(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """merge and verify against cp, and each dataset command's peak memory at two sizes."""
    for _, path in plan.prose():
        yield from transforms.rows(plan.runner, tokenizer, path)


def rewrites(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """The dataset commands on a whole corpus. Targets: 2 against cp, and 1 against encode."""
    for label, path in plan.corpora():
        for row in transforms.whole_rows(plan.runner, tokenizer, path):
            yield {"corpus": label} | row
