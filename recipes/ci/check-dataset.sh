#!/usr/bin/env bash
# Fails if a corpus has a bad record, or no longer gives the dataset whose checksums are committed.
#
#   check-dataset.sh CHECKSUMS ENCODE_ARGUMENT...
#   UPDATE=1 check-dataset.sh sample.sha256 sample/ -t tokenizer.json   # accepts a change
set -euo pipefail

if (($# < 2)); then
  echo "usage: ${0##*/} CHECKSUMS ENCODE_ARGUMENT..." >&2
  exit 2
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"${TOKMILL:-tokmill}" encode --output "$folder/dataset" "${@:2}"
"${TOKMILL:-tokmill}" verify "$folder/dataset"

# These two name the inputs' paths, which differ between checkouts.
rm -f "$folder"/dataset.{manifest.json,errors.jsonl}
found=$(cd "$folder" && LC_ALL=C && sha256sum dataset*)
if [[ -n ${UPDATE:-} ]]; then
  echo "$found" >"$1"
elif ! diff "$1" - <<<"$found" >&2; then
  echo "the dataset is not the one in $1; if that is intended, run this with UPDATE=1" >&2
  exit 1
fi
