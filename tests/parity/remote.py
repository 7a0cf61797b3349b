"""Calls a module's functions in another Python environment, which imports the module only once."""

import importlib
import json
import os
import subprocess
import sys
import traceback
from pathlib import Path
from typing import Any


class RemoteError(Exception):
    pass


class Remote(subprocess.Popen):
    def __init__(self, python: Path, module: str) -> None:
        super().__init__(
            [python, __file__, module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"},
        )

    def call(self, function: str, *arguments: object, cwd: Path) -> Any:
        print(json.dumps([function, arguments, cwd], default=str), file=self.stdin, flush=True)
        line = self.stdout.readline()
        if not line:
            raise RemoteError(f"{self.args} ended with the status {self.wait()}")
        result, failure = json.loads(line)
        if failure:
            raise RemoteError(failure)
        return result


def serve(module_name: str) -> None:
    # The libraries log to stdout, so the replies take a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    module = importlib.import_module(module_name)
    for line in sys.stdin:
        function, arguments, cwd = json.loads(line)
        os.chdir(cwd)
        try:
            reply = [getattr(module, function)(*arguments), None]
        except (Exception, SystemExit):
            reply = [None, traceback.format_exc()]
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
