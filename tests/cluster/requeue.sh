#!/usr/bin/env bash
# The Slurm recipe gives what one run gives, though a task is killed and requeued.
# scripts/cluster runs this in an empty folder.
source "$(dirname "$0")/../../scripts/lib/common.sh"

SHARDS=4
VICTIM=1
PREFIX="my data/100% train"
LOGS=$PREFIX.logs
ARGUMENTS=("my corpus" -t bytes --key "the text" --append-eos --on-error skip)

trap '(($? == 0)) || { squeue; tail -n 20 "$LOGS"/*; } >&2' EXIT

queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

submit() { TOKMILL=$PWD/tokmill "$ROOT/recipes/slurm/submit.sh" "$SHARDS" "$PREFIX" "$@"; }

expect_log() { grep -q "$2" "$LOGS/$1.log" || die "$1.log does not say '$2'"; }

expect_same_as_one_run() {
  await 60 queue_is_empty
  expect_log merge "is sound"
  for suffix in bin idx errors.jsonl manifest.json; do cmp "one.$suffix" "$PREFIX.$suffix"; done
}

mkdir "my corpus"
seq 400000 | awk '{ print $1 % 9973 ? "{\"the text\": \"document " $1 "\"}" : "bad" }' \
  >"my corpus/a.jsonl"
head -n 50000 "my corpus/a.jsonl" | gzip >"my corpus/b.jsonl.gz"
"$TOKMILL" encode "${ARGUMENTS[@]}" -o one --quiet 2>/dev/null

# The victim's first attempt is frozen at a checkpoint, so that it cannot end before Slurm ends it.
cat >tokmill <<EOF
#!/usr/bin/env bash
if [[ \${SLURM_ARRAY_TASK_ID:-} == $VICTIM && ! -e frozen ]]; then
  checkpoint=$(printf '%q-%05d-of-%05d.checkpoint' "$PREFIX" "$VICTIM" "$SHARDS")
  (until [[ -e \$checkpoint ]]; do :; done; kill -STOP \$\$; touch frozen) &
  set -- "\$@" --checkpoint-every 0 --shard-size 256 --threads 1
fi
exec $(printf %q "$TOKMILL") "\$@"
EOF
chmod +x tokmill

say "submitting $SHARDS tasks, and requeueing task $VICTIM in mid-run"
jobs=$(submit "${ARGUMENTS[@]}")
await 60 test -e frozen
scontrol requeue "${jobs% *}_$VICTIM"
expect_same_as_one_run
expect_log "encode-$VICTIM" "DUE TO JOB REQUEUE"
expect_log "encode-$VICTIM" "resuming after [1-9]"
cat "$LOGS/encode-$VICTIM.log" "$LOGS/merge.log" >&2

say "submitting again, with every task finished"
rm "$PREFIX".{bin,idx,manifest.json} "$LOGS"/*
jobs=$(submit "${ARGUMENTS[@]}")
AFTER=${jobs#* } "$ROOT/recipes/slurm/submit-dedup.sh" 2 unique "$PREFIX" --near >/dev/null
expect_same_as_one_run
for ((task = 0; task < SHARDS; ++task)); do expect_log "encode-$task" "is up to date"; done

say "comparing the dedup that followed with one run"
"$TOKMILL" dedup "$PREFIX" --near -o one-unique --quiet
[[ -s unique.removed.jsonl ]] || die "the stages have removed nothing"
for suffix in bin idx removed.jsonl manifest.json; do cmp "one-unique.$suffix" "unique.$suffix"; done

say "submitting a job whose tasks fail"
rm "$LOGS"/*
submit "my corpus" -t bytes --key "the text" >/dev/null
await 60 queue_is_empty
[[ ! -e $LOGS/merge.log ]] || die "the merge ran after tasks had failed"

say "the cluster's dataset is identical to that of one run"
