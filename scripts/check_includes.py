"""Check that includes run down the layout, and that only lib/os talks to the system."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A file may include from its own folder and from those after it.
ORDER = """cmd lib/python lib/api include lib/compat lib/transform/curate lib/transform lib/learn
    lib/encode lib/pipeline
    lib/sinks lib/tokenizer lib/tokenizer/chat lib/tokenizer/chat/jinja lib/tokenizer/models
    lib/tokenizer/pretokenize lib/tokenizer/normalize lib/tokenizer/match lib/corpus lib/dataset
    lib/sort lib/arrow lib/io lib/os lib/unicode
    formats/tokenizer formats/dataset formats/base""".split()  # noqa: SIM905

# The pool runs any job, and so knows nothing of what they make.
UNKNOWN_TO = {"lib/pipeline": ("lib/tokenizer", "formats/tokenizer", "lib/dataset")}

SYSTEM = re.compile(
    r"sys/|linux/|(unistd|fcntl|dlfcn|sched|signal|pwd|dirent|glob|link)\.h|csignal"
)
# Arrow's module links nothing of ours. Buffer, which every reader fills, asks for huge pages.
MAY_CALL_SYSTEM = ("lib/os/", "lib/arrow/page_pool.cpp", "formats/base/buffer.hpp")


def folder_of(path: str) -> str | None:
    return max((name for name in ORDER if path.startswith(f"{name}/")), key=len, default=None)


def find_faults(path: str, text: str) -> Iterator[str]:
    own = folder_of(path)
    if own is None:
        yield f"{path}: its folder has no place in the layout"
        return
    for included in re.findall(r'^#include [<"](.*)[>"]', text, re.MULTILINE):
        other = folder_of(included)
        if other is not None and ORDER.index(other) < ORDER.index(own):
            yield f"{path}: includes {included}, which is above it"
        if included.startswith(UNKNOWN_TO.get(own, ())):
            yield f"{path}: includes {included}, which {own} must not know"
        if SYSTEM.match(included) and not path.startswith(MAY_CALL_SYSTEM):
            yield f"{path}: includes {included}; system calls belong in lib/os"


def main() -> int:
    tops = ("cmd", "include", "lib", "formats")
    files = sorted(file for top in tops for file in (ROOT / top).rglob("*.[ch]pp"))
    faults = [
        fault
        for file in files
        for fault in find_faults(file.relative_to(ROOT).as_posix(), file.read_text())
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
