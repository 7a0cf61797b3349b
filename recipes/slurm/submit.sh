#!/usr/bin/env bash
# Tokenizes on a Slurm cluster: an array of SHARDS tasks, then one job that merges and verifies.
#
#   submit.sh SHARDS PREFIX ENCODE_ARGUMENT...
#   SBATCH_PARTITION=cpu submit.sh 64 data/train corpus/ -t tokenizer.json --append-eos
#
# Prints the ids of the array and of the merge. After a failure, run it again: tasks that had
# finished do nothing, and the others go on from their checkpoints.
set -euo pipefail

if (($# < 3)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: ${0##*/} SHARDS PREFIX ENCODE_ARGUMENT..." >&2
  exit 2
fi
shards=$1 prefix=$2
shift 2
here=$(dirname "${BASH_SOURCE[0]}")
mkdir -p "$prefix.logs"
logs=${prefix//%/%%}.logs

# Arguments that follow a script's name reach it as they are. --wrap would split them at spaces.
array=$(sbatch --parsable --array="0-$((shards - 1))" --output="$logs/encode-%a.log" \
  "$here/encode.sbatch" "$shards" "$prefix" "$@")
array=${array%;*}
merge=$(sbatch --parsable --dependency="afterok:$array" --output="$logs/merge.log" \
  "$here/merge.sbatch" "$shards" "$prefix")
echo "$array ${merge%;*}"
