"""The suite that sets tokmill's whole process beside the encoding alone of every fast rival."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmark.plan import Plan, Row, ratio
from benchmark.runner import Job, Measurement, PeerError, Runner
from benchmark.storage import say

RIVALS = ("tokenizers-1", "fastokens", "snaptokens", "tokie", "nanotoken")
CLOSE = 1.5  # A rival that takes this many times the fastest one's time is run only once.


def _first_runs(runner: Runner, file: Path, text: Path) -> tuple[dict[str, Measurement], list[str]]:
    """One run of each rival that has this tokenizer, and the names of those with tokmill's ids."""
    runner.tokmill(file, text)
    results, equal = {}, []
    for rival in RIVALS:
        try:
            results[rival] = runner.encoding_alone(rival, file, text, write=True)
        except PeerError as error:
            say(f"{rival} is left out: {str(error).splitlines()[-1]}")
            continue
        if runner.same_outputs():
            equal.append(rival)
    return results, equal


def _close(results: dict[str, Measurement], rivals: list[str]) -> set[str]:
    best = min((results[rival].seconds for rival in rivals), default=0)
    return {rival for rival in rivals if results[rival].seconds <= CLOSE * best}


def fastest(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """The whole process against rivals' encoding alone (~: one run, *: other ids). Target: 2."""
    runner = plan.runner
    if tokenizer.suffix != ".json":
        say(f"{tokenizer} is left out, as the rivals are given a tokenizer.json")
        return
    for label, path in plan.corpora():
        results, equal = _first_runs(runner, tokenizer, path)
        if not results:
            continue
        repeated = sorted(_close(results, list(results)) | _close(results, equal))
        jobs: list[Job] = [partial(runner.tokmill, tokenizer, path)]
        jobs += [partial(runner.encoding_alone, rival, tokenizer, path) for rival in repeated]
        ours, *theirs = runner.compare(jobs, warm=jobs)
        results.update(zip(repeated, theirs, strict=True))

        cells = dict.fromkeys(RIVALS, "-")
        for rival, result in results.items():
            once, differs = "" if rival in repeated else "~", "" if rival in equal else "*"
            cells[rival] = f"{once}{result.seconds:.3f}{differs}"
        ranked = sorted(repeated, key=lambda rival: results[rival].seconds)
        exact = [results[rival] for rival in ranked if rival in equal]
        yield {
            "corpus": label,
            "seconds": f"{ours.seconds:.3f}",
            **cells,
            "fastest rival": ranked[0] + ("" if ranked[0] in equal else "*"),
            "speed-up": ratio(results[ranked[0]], ours),
            "with equal ids": ratio(exact[0], ours) if exact else "-",
        }
