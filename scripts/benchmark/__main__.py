"""The command line of scripts/bench. Prints a Markdown table for each suite."""

import argparse
import os
import platform
import re
import tempfile
from fnmatch import fnmatch
from importlib.metadata import distributions
from pathlib import Path

from benchmark.catalog import TokenizerFile, folder_tokenizers, hub_tokenizers, local_tokenizer
from benchmark.chart import draw
from benchmark.corpora import CORPORA
from benchmark.field import RIVALS
from benchmark.inputs import MB
from benchmark.plan import Plan, Row, split_sample
from benchmark.runner import Runner, ToolError
from benchmark.storage import say
from benchmark.suites import SUITES, WITHOUT_TOKENIZER
from benchmark.table import Table

PEERS = ("tokenizers", "tiktoken", "sentencepiece", "gigatoken", *RIVALS, "gensim")
PYTHON_SUITES = ("readers", "batches")
# These need other programs, which take minutes to install, build or run, or a file of the user's.
ASKED_FOR = (
    "tiktoken",
    "patterns",
    "chat",
    "turns",
    "similar",
    "fairseq",
    "simulated",
    "before",
    *PYTHON_SUITES,
)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        description="suites:\n" + "\n".join(f"  {n:13}{s.__doc__}" for n, s in SUITES.items()),
        epilog="examples:\n"
        "  scripts/bench encode threads -c prose -c mine.jsonl\n"
        "  scripts/bench rivals --chart speed.svg\n"
        "  scripts/bench fastest -c code/10  # every tenth record of a corpus\n"
        "  scripts/bench patterns --patterns mine.json -t hub/gpt2\n"
        "  scripts/bench fairseq --slow-mb 1000  # fairseq gets the whole corpus, once\n"
        "  scripts/bench python  # the Python module: readers and batches\n"
        "  scripts/bench linear memory --folder models/ -t 'folder/*' -t bert-base-cased",
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"default: all but {', '.join(ASKED_FOR)}")
    add("-t", "--tokenizer", action="append", help="a name, a glob or a file (default: hub/gpt2)")
    add("-c", "--corpus", action="append", help=f"{', '.join(CORPORA)} (the default), or a JSONL")
    add("-j", "--threads", type=positive, default=2, help="default: %(default)s")
    add("--runs", type=positive, default=5, help="after one to warm up (default: %(default)s)")
    add("--folder", type=Path, help="more tokenizers, named folder/...")
    add("--chart", type=Path, metavar="FILE", help="draw the rivals suite into this SVG")
    add("--patterns", type=Path, metavar="FILE", help="JSON: names, each with its pre-tokenizers")
    add("--list", action="store_true", help="print the tokenizers' names and stop")
    add("--slow-mb", type=positive, default=20, help="what slow peers get of a corpus (20)")
    add("--sequences", type=positive, default=10**8, help="for readers, 70 bytes each (10^8)")
    add("--no-gigatoken", action="store_true", help="leave it out: it takes gigabytes of memory")
    add("--scratch", type=Path, default="/dev/shm", help="for outputs (default: %(default)s)")
    return parser


def select(known: list[TokenizerFile], wanted: str) -> list[TokenizerFile]:
    if Path(wanted).is_file():
        return [local_tokenizer(wanted, Path(wanted))]
    return [t for t in known if fnmatch(t.name, wanted) or t.name.partition("/")[2] == wanted]


def conditions(runner: Runner) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = {package.name: package.version for package in distributions()}
    for package in distributions(path=[os.environ["TOKENIZERS_1"]]):
        versions["tokenizers-1"] = package.version
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs; "
        f"{runner.threads} threads, median of {runner.runs}; "
        + ", ".join(f"{peer} {versions[peer]}" for peer in PEERS if peer in versions)
    )


def run_suite(name: str, plan: Plan, tokenizers: list[TokenizerFile], chart: Path | None) -> bool:
    """Whether all went well. A tokenizer that fails does not cost the others their rows."""
    table = Table(f"{name}: {SUITES[name].__doc__}")
    passed = True
    rows: list[Row] = []
    for tokenizer in tokenizers[:1] if name in WITHOUT_TOKENIZER else tokenizers:
        label = {} if name in WITHOUT_TOKENIZER else {"tokenizer": tokenizer.name}
        try:
            for row in SUITES[name](plan, tokenizer.path):
                rows.append(label | row)
                table.print(rows[-1])
        except ToolError as error:
            say(str(error))
            passed = False
    if chart and name == "rivals":
        draw([row for row in rows if row["ids"] == "equal"], plan.runner.threads, chart)
    return passed


def main() -> int:
    parser = command_line()
    args = parser.parse_intermixed_args()
    known = hub_tokenizers() + folder_tokenizers(args.folder)
    if args.list:
        print("\n".join(tokenizer.name for tokenizer in known))
        return 0

    suites = args.suites or [name for name in SUITES if name not in ASKED_FOR]
    if args.patterns and not args.suites:
        suites.append("patterns")
    suites = [each for name in suites for each in (PYTHON_SUITES if name == "python" else [name])]
    corpora = args.corpus or list(CORPORA)
    sources = [split_sample(name)[0] for name in corpora]
    matches = {wanted: select(known, wanted) for wanted in args.tokenizer or ["hub/gpt2"]}
    for problem in (
        *(f"no suite {name}" for name in suites if name not in SUITES),
        *(f"no corpus {c}" for c in sources if c not in CORPORA and not Path(c).is_file()),
        *(f"no tokenizer {wanted}; see --list" for wanted, found in matches.items() if not found),
        *(["--chart needs the suite rivals"] if args.chart and "rivals" not in suites else []),
        *([f"no file {args.patterns}"] if args.patterns and not args.patterns.is_file() else []),
    ):
        parser.error(problem)
    tokenizers = [tokenizer for found in matches.values() for tokenizer in found]

    with tempfile.TemporaryDirectory(prefix="tokmill-bench-", dir=args.scratch) as scratch:
        runner = Runner(Path(scratch), args.threads, args.runs)
        plan = Plan(
            runner, corpora, args.slow_mb * MB, not args.no_gigatoken, args.sequences, args.patterns
        )
        print(conditions(runner), flush=True)
        passed = [run_suite(name, plan, tokenizers, args.chart) for name in suites]
    return 0 if all(passed) else 1


raise SystemExit(main())
