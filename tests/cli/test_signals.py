"""A run on a pipe cannot be resumed, so it leaves nothing behind when it is stopped."""

import signal
import subprocess
import time
from pathlib import Path

import pytest

from cli import TOKMILL, encode, folder_contents, write


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_removes_temporaries_and_keeps_the_earlier_dataset(number):
    write("in.txt", "earlier")
    encode("in.txt")
    before = folder_contents()
    with subprocess.Popen(
        [TOKMILL, "encode", "-", "-t", "bytes", "-o", "out"],
        stdin=subprocess.PIPE,
        # A background job starts with SIGINT ignored, and tokmill would leave it so.
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        deadline = time.monotonic() + 30
        while not Path("out.documents.tmp").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait(30) == -number
    assert folder_contents() == before
