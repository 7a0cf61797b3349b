"""Where encode's time goes, from the samples of `perf record`."""

import re
import shutil
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmark.plan import Plan, Row
from benchmark.runner import Runner
from benchmark.storage import say

SAMPLES_A_SECOND = 5000
# The kernel copies alike for reading and writing, so its samples go by their whole stack.
KERNEL = {
    "read": r"sys_p?read|filemap_map_pages|filemap_fault",
    "write": r"sys_p?write|sys_fallocate|sys_ftruncate|sys_f(data)?sync"
    r"|faultin_page_range|madvise_dontneed",
    "page faults": r"page_fault",
}
# The others go by their own function, and the first match wins.
USER = {
    "start-up": r"::learn\b|EdgeThreats|dom_parser|Vocabulary::|MergeList|read_bpe"
    r"|make_(?!keys|merge)\w+"
    r"|\b(MergeTable|ByteAtoms|CharacterSeeds|AddedTokens|SeamFinder)::\1|CLI::|_dl_|do_lookup",
    "JSON": r"(?i)json|unescape|validate_utf8",
    "added tokens": r"AddedTokens|StartFilter",
    "normalizing": r"Normalizer|(UnicodeForm|Replace|Prepend|SentencePiece)Step|Charsmap",
    "boundaries": r"Scan|scan_one|PreTokenizer|Step::|SeamFinder|can_cut|cut_at"
    r"|Encoder::queue_",
    "keys": r"make_keys|Piece(Queue|Prober)::add",
    "probe": r"PieceProber::|PieceQueue::flush",
    "misses": r"PieceQueue::|(Short|Long)(Piece|Cache)|Bpe|CharacterSeeds|ByteAtoms|MergeTable"
    r"|WordPiece|Unigram|Lattice|WordEncoder|AsciiWords|Misses|hash_bytes",
    "write": r"Framer|TokenBatch|Writer|crc32",
}
STAGES = (
    *("read", "JSON", "added tokens", "normalizing", "boundaries", "keys", "probe", "misses"),
    *("write", "page faults", "start-up", "other"),
)


@cache
def _stage(in_kernel: bool, symbols: str) -> str:
    patterns = KERNEL if in_kernel else USER
    return next((name for name, found in patterns.items() if re.search(found, symbols)), "other")


def _profile(runner: Runner, command: list[str | Path]) -> tuple[str, Counter[str]]:
    """The unit, and how many of it each stage took."""
    data = runner.scratch / "perf.data"
    options = ("--quiet", "--no-buildid-cache", "-g", "-F", str(SAMPLES_A_SECOND))
    runner.perf("record", *options, "-o", data, "--", *command)
    event = runner.perf("evlist", "-i", data).split()[0]
    samples = runner.perf("script", "-i", data, "--no-inline", "-F", "period,ip,sym")
    data.unlink()
    totals: Counter[str] = Counter()
    for sample in samples.strip().split("\n\n"):
        period, *frames = (line.strip() for line in sample.strip().splitlines())
        address, _, symbol = frames[0].partition(" ") if frames else ("", "", "")
        in_kernel = len(address) == 16 and address.startswith("ffff")
        totals[_stage(in_kernel, " ".join(frames) if in_kernel else symbol)] += int(period)
    # Without counters perf samples a clock, and without rights it sees nothing of the kernel.
    unit = "cycles" if "cycles" in event else "CPU ns"
    return unit + (", no kernel" if re.search(r"[:/]\w*u\w*$", event) else ""), totals


def stages(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """Cycles or CPU nanoseconds a byte by stage, from perf's samples of one run."""
    if not shutil.which("perf"):
        say("stages is skipped, as it needs perf; Debian's package is linux-perf")
        return
    runner = plan.runner
    for label, path in plan.corpora():
        runner.tokmill(tokenizer, path)  # To warm up, as is the first dd.
        unit, ours = _profile(runner, runner.encode_command(tokenizer, path))
        runner.dd(path)
        _, floor = _profile(runner, runner.dd_command(path))
        amounts = {name: ours[name] for name in STAGES} | {"all": ours.total(), "dd": floor.total()}
        cells = {name: f"{amount / path.stat().st_size:.2f}" for name, amount in amounts.items()}
        yield {"corpus": label, "a byte": unit, **cells}
