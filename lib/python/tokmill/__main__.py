"""The `tokmill` command, which hands the process over to the native program."""

import os
import sys

PROGRAM = f"{os.path.dirname(__file__)}/bin/tokmill"  # noqa: PTH120  pathlib is slow to import.


def main() -> None:
    os.execv(PROGRAM, ["tokmill", *sys.argv[1:]])


if __name__ == "__main__":
    main()
