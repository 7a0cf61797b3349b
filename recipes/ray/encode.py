"""Tokenizes on a Ray cluster that has no shared disk: a task for each shard, then the merge.

    python encode.py SHARDS s3://BUCKET/PREFIX ENCODE_ARGUMENT...
    python encode.py 64 s3://data/train s3://data/corpus -t Qwen/Qwen3-8B --append-eos

Every node needs tokmill, and the credentials. After a failure, run it again: shards that are in the
bucket are not made twice.
"""

import argparse
import json
import os
import subprocess
from typing import Any

import ray

PROGRAM = os.environ.get("TOKMILL", "tokmill")
RETRIES = 3
BAD_USAGE = 2


class TaskError(Exception):
    """One that another try, perhaps on another node, may not meet."""


def run_tokmill(arguments: list[str], threads: int) -> dict[str, Any]:
    command = [PROGRAM, *arguments, "--threads", str(threads), "--quiet", "--json"]
    # It must not outlive a worker that is killed, or the next try would find its lock.
    done = subprocess.run(["setpriv", "--pdeathsig", "TERM", *command], stdout=subprocess.PIPE)
    if done.returncode == BAD_USAGE:
        raise ValueError("tokmill refuses the arguments")
    if done.returncode != 0:
        raise TaskError(f"tokmill {arguments[0]} ended with {done.returncode}")
    return dict(json.loads(done.stdout))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cpus", type=int, default=8, help="for each task")
    parser.add_argument("shards", type=int)
    parser.add_argument("prefix")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    job = parser.parse_args()

    ray.init()
    cpus = min(job.cpus, max(int(node["Resources"].get("CPU", 1)) for node in ray.nodes()))
    task = ray.remote(num_cpus=cpus, max_retries=RETRIES, retry_exceptions=[TaskError])(run_tokmill)
    encode = ["encode", "--output", job.prefix, *job.arguments]
    shards = [f"--shard={index}/{job.shards}" for index in range(job.shards)]
    ray.get([task.remote([*encode, shard], cpus) for shard in shards])

    parts = f"{job.prefix}-*-of-{job.shards:05}"
    print(json.dumps(ray.get(task.remote(["merge", parts, "--output", job.prefix], cpus))))


if __name__ == "__main__":
    main()
