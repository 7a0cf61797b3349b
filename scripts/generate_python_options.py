"""Rewrites the types of the commands' options in Python, from the program's own list of them.

python3 scripts/generate_python_options.py build/tokmill
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

OUTPUT = Path(__file__).parents[1] / "lib/python/tokmill/_options.py"
# Those that give text, and not a result.
WITHOUT_OPTIONS = ("completions", "manual")
# The function has a parameter for the first, as for all that are required. --json bars the other.
LEFT_OUT = ("--output", "--jsonl")
# By the name that the help gives to the value. Any other is a string.
TYPES = {
    **dict.fromkeys(["N", "SIZE", "ID"], "int | str"),
    **dict.fromkeys(["X", "SCORE", "SECONDS"], "float"),
    **dict.fromkeys(["DIR", "FILE", "LIST", "PATH", "PREFIX", "TOKENIZER", "WORDS"], "AnyPath"),
    "NAME=SHARE,...": "Mapping[str, float] | str",
    "PREFIX,...": "AnyPath | Sequence[AnyPath]",
    "A:B": "str | slice | builtins.range",
}
BY_NAME = {
    "--documents": "AnyPath | Iterable[int] | None",
    "--exclude": "AnyPath | Iterable[int] | None",
    "--special": "Mapping[str, int] | str | Sequence[str] | None",
    "--replace": "Mapping[str, str] | None",
}
HEAD = '''"""Each command's long options. scripts/generate_python_options.py writes this file."""

# fmt: off
# ruff: noqa: E501
import builtins
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypedDict

AnyPath = str | os.PathLike[str]
'''


def type_of(option: dict[str, Any]) -> str:
    if not option["value"]:
        return "bool"
    if option["choices"] and "|" in option["value"]:
        return f"Literal{json.dumps(option['choices'])}"
    one = TYPES.get(option["value"], "str")
    several = f" | Sequence[{one}]" if option["repeats"] else ""
    return BY_NAME.get(option["name"], f"{one}{several} | None")


def generate(program: str) -> str:
    commands = json.loads(subprocess.check_output([program, "manual", "--options"]))
    (formats,) = (type_of(each) for each in commands["encode"] if each["name"] == "--format")
    text, table = f"{HEAD}Format = {formats}\n", ""
    for command, options in commands.items():
        if command in WITHOUT_OPTIONS:
            continue
        name = command.title().replace("-", "")
        table += f'    "{command}": {name},\n'
        text += f"\n\nclass {name}(TypedDict, total=False):\n"
        for option in options:
            flag = option["name"]
            if flag.startswith("--") and not option["required"] and flag not in LEFT_OUT:
                text += f"    {flag[2:].replace('-', '_')}: {type_of(option)}\n"
        text += "    threads: int | None\n"
    return f"{text}\n\nOPTIONS: Mapping[str, type] = {{\n{table}}}\n"


if __name__ == "__main__":
    OUTPUT.write_text(generate(sys.argv[1]))
