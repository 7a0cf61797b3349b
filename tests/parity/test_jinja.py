"""tokmill's Jinja against jinja2, as Transformers sets it up, on seeded random templates."""

import json
import re
from random import Random

import pytest

from benchmark.dataset import read_sequences
from random_templates import PRELUDE, VARIABLES, random_statement
from tokmill_cli import run

CASES = 250


@pytest.mark.parametrize("seed", range(4))
def test_random_templates(seed, chat, fast_path, pytestconfig):
    random = Random(seed)
    for _ in range(20 if pytestconfig.getoption("full") else 1):
        compare([random_statement(random) for _ in range(CASES)], chat, fast_path)


def compare(statements, chat, folder):
    """One run takes all cases: a variable of each record chooses its own."""
    cases = [
        f"{{% for _ in 'a' if case == {n} %}}[{s}]{{% endfor %}}" for n, s in enumerate(statements)
    ]
    alone = [PRELUDE + case.replace(f"case == {n} ", "true ", 1) for n, case in enumerate(cases)]
    expected = chat.call("render", alone, VARIABLES, cwd=folder)
    (folder / "t.jinja").write_bytes((PRELUDE + "".join(cases)).encode())
    messages = [{"role": "user", "content": ""}]
    records = [
        {"messages": messages, "chat_template_kwargs": VARIABLES | {"case": n}}
        for n in range(CASES)
    ]
    (folder / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    options = ("--chat", "--chat-template", "t.jinja", "--train-on", "all", "--on-error", "skip")
    run("encode", "in.jsonl", "-t", "bytes", "-o", "out", *options, cwd=folder)

    log = folder / "out.errors.jsonl"
    errors = map(json.loads, log.read_text().splitlines() if log.exists() else [])
    causes = {error["line"] - 1: error["cause"] for error in errors}
    # Python's integers have no limit, and a rare case goes past those that the manual states.
    too_large = [number for number, cause in causes.items() if re.search("(32|64) bits", cause)]
    rows = iter(read_sequences(folder / "out"))
    for number, text in enumerate(expected):
        found = None if number in causes else bytes(next(rows)).decode()
        if "not supported" not in causes.get(number, "") and number not in too_large:
            assert found == text, (statements[number], causes.get(number))
    assert len([number for number in too_large if expected[number] is not None]) <= 2
    assert len(causes) < CASES // 3
