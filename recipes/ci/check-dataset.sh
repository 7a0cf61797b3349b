#!/usr/bin/env bash
# Fails if a corpus has a bad record, or no longer gives the dataset whose checksums are committed.
#
#   check-dataset.sh CHECKSUMS ENCODE_ARGUMENT...
#   UPDATE=1 check-dataset.sh sample.sha256 sample/ -t tokenizer.json   # accepts a change
#
# If CACHE names a folder that lasts from run to run, only the files that have changed are tokenized.
set -euo pipefail

if (($# < 2)); then
  echo "usage: ${0##*/} CHECKSUMS ENCODE_ARGUMENT..." >&2
  exit 2
fi
folder=${CACHE:-$(mktemp -d)}
[[ -n ${CACHE:-} ]] || trap 'rm -rf "$folder"' EXIT

"${TOKMILL:-tokmill}" encode --output "$folder/dataset" --update --compare content "${@:2}"
"${TOKMILL:-tokmill}" verify "$folder/dataset"

# The two that are left out name the inputs' paths, which differ between checkouts.
found=$(cd "$folder" && find dataset* -type f ! -name '*.manifest.json' ! -name '*.errors.jsonl' |
  LC_ALL=C sort | xargs -d '\n' sha256sum)
if [[ ${UPDATE:-0} != 0 ]]; then
  echo "$found" >"$1"
elif ! diff --strip-trailing-cr "$1" - <<<"$found" >&2; then
  echo "the dataset is not the one in $1; if that is intended, run this with UPDATE=1" >&2
  exit 1
fi
