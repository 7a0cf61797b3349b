"""The Ray recipe."""

import os
import subprocess
import sys
from pathlib import Path

from cli import TOKMILL, dataset_bytes, run, write
from corpora import write_every_kind

RECIPE = Path(__file__).parents[2] / "recipes/ray/encode.py"
# The first try at one shard kills its worker and itself, as if the node were lost.
WRAPPER = """#!/bin/bash
echo "$*" >> {folder}/calls
if [[ $* == *--shard=2/* ]] && mkdir {folder}/killed 2>/dev/null; then
  {program} "$@" >/dev/null &
  sleep 0.03
  kill -KILL $! $PPID
  exit 1
fi
exec {program} "$@"
"""


def test_a_killed_task_is_made_up_for(bucket, tmp_path):
    write_every_kind("set")
    bucket.upload("set")
    write("tokmill", WRAPPER.format(folder=tmp_path, program=TOKMILL))
    Path("tokmill").chmod(0o755)
    job = ["--cpus=1", "5", f"{bucket.url}/out", f"{bucket.url}/set", "-t", "bytes", "--append-eos"]
    environment = os.environ | {"TOKMILL": str(tmp_path / "tokmill")}
    subprocess.run([sys.executable, RECIPE, *job], env=environment, check=True, timeout=300)
    assert Path("calls").read_text().count("--shard=2/5") == 2
    run("encode set -t bytes --append-eos -o out")
    merged = bucket.files("out.")
    assert (merged["bin"], merged["idx"]) == dataset_bytes()
