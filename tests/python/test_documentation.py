"""The examples of docs/python.md run, and they and the stubs satisfy mypy."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from cli import jsonl, write

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text()
# tests/parity has torch.
EXAMPLES = "".join(b for b in re.findall(r"```python\n(.*?)```", PAGE, re.S) if "torch" not in b)

# With --strict, an ignore that is not needed is an error.
MISUSES = """
import numpy as np
one: np.ndarray = tokmill.Dataset("d")[0]
many: list[np.ndarray] = tokmill.Dataset("d")[[0, 1]] + tokmill.Dataset("d")[:2]
tokmill.Dataset("d")["a"]  # type: ignore[index]
tokmill.encode("a", "b", "c", format="other")  # type: ignore[arg-type]
tokmill.encode("a", "b", "c", apend_eos=True)  # type: ignore[call-arg]
tokmill.Tokenizer("t").encode(b"a")  # type: ignore[arg-type]
tokmill.dedup("a", "b", stage="other")  # type: ignore[arg-type]
tokmill.pack("a", "b")  # type: ignore[call-arg]
tokmill.Nothing  # type: ignore[attr-defined]
"""


def test_examples_run():
    write("corpus/a.jsonl", jsonl(["hello world " * 200] * 20))
    shutil.copy("t.json", "tokenizer.json")
    subprocess.run([sys.executable, "-c", EXAMPLES], check=True)


def test_types():
    write("user.py", EXAMPLES + MISUSES)
    subprocess.run([sys.executable, "-m", "mypy", "--strict", "user.py"], check=True)
