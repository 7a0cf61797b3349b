#!/usr/bin/env bash
# One task of an array that submit-dedup.sh starts: dedup.sbatch SHARDS PREFIX STAGE DEDUP_ARGUMENT...
#SBATCH --job-name=tokmill-dedup
#SBATCH --cpus-per-task=8
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --kill-on-invalid-dep=yes
set -euo pipefail

exec "${TOKMILL:-tokmill}" dedup --shard "auto/$1" --output "$2" --stage "$3" "${@:4}"
