#!/usr/bin/env bash
# One task of the array that submit.sh starts: encode.sbatch SHARDS PREFIX ENCODE_ARGUMENT...
#SBATCH --job-name=tokmill-encode
#SBATCH --cpus-per-task=8
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

exec "${TOKMILL:-tokmill}" encode --shard "auto/$1" --output "$2" "${@:3}"
