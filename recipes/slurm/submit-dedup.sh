#!/usr/bin/env bash
# Deduplicates on a Slurm cluster: an array of SHARDS tasks for each stage, then the merge.
#
#   submit-dedup.sh SHARDS PREFIX DEDUP_ARGUMENT...
#   AFTER=1234 submit-dedup.sh 64 data/unique data/train --near
#
# AFTER is a job to wait for, such as the merge of submit.sh. Prints the id of its own merge.
set -euo pipefail

if (($# < 3)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: ${0##*/} SHARDS PREFIX DEDUP_ARGUMENT..." >&2
  exit 2
fi
shards=$1 prefix=$2
shift 2
here=$(dirname "${BASH_SOURCE[0]}")
mkdir -p "$prefix.logs"
logs=${prefix//%/%%}.logs

job=${AFTER:-}
for stage in sign match write; do
  job=$(sbatch --parsable ${job:+"--dependency=afterok:$job"} --array="0-$((shards - 1))" \
    --output="$logs/$stage-%a.log" "$here/dedup.sbatch" "$shards" "$prefix" "$stage" "$@")
  job=${job%;*}
done
job=$(sbatch --parsable --dependency="afterok:$job" --output="$logs/merge.log" \
  "$here/merge.sbatch" "$shards" "$prefix")
echo "${job%;*}"
