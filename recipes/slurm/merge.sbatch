#!/usr/bin/env bash
# The job that follows the last array: merge.sbatch SHARDS PREFIX
#SBATCH --job-name=tokmill-merge
#SBATCH --cpus-per-task=2
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --kill-on-invalid-dep=yes
set -euo pipefail

# By their count, since a job with another number of shards may have left its own here.
"${TOKMILL:-tokmill}" merge "$2"-*-of-"$(printf %05d "$1")".manifest.json --output "$2"
"${TOKMILL:-tokmill}" verify "$2"
