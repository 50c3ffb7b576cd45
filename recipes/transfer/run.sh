#!/usr/bin/env bash
# From parallel text to a packed translator and its report.

# shellcheck source=recipes/lib/steps.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib/steps.sh"

usage() {
  cat <<'END'
usage: fairseq-ext recipe transfer --corpus PATH... --pairs kk-en,tr-en --out EXP
           [options] [-- flags for fairseq-train]

  --corpus PATH...     corpus folders, or any files that `fairseq-ext import` reads
  --pairs PAIRS        yours first, then its relatives'
  --out EXP            gets model/ and report.html; the same command resumes it
  --preset NAME|FILE   a name in conf/, or a file like those (default: quick)
  --updates N          train for this long (default: follows the data)
  --script, --units, --vocab-size, --target-vocab, --max-words, --keep-noisy
                       as in `fairseq-ext prepare`
  --columns, --accelerators, --dev-size, --test-size, --encoding
                       as in `fairseq-ext import`
END
}

corpora=() plan=() import=() prepare=() encoding=utf-8 pairs='' exp='' preset=quick
while [[ $# -gt 0 ]]; do
  if [[ $1 == --*=* ]]; then set -- "${1%%=*}" "${1#*=}" "${@:2}"; fi
  case $1 in
    -h | --help) usage && exit ;;
    --) shift && break ;;
    --keep-noisy) prepare+=("$1") && shift && continue ;;
    --corpus)
      need_value "$@" && shift
      while [[ $# -gt 0 && $1 != --* ]]; do corpora+=("$(located "$1")") && shift; done
      continue
      ;;
    --pairs) pairs=${2:-} ;;
    --out) exp=$(absolute "${2:-}") ;;
    --preset) preset=${2:-} ;;
    --updates) plan+=("$1" "${2:-}") ;;
    --encoding) encoding=${2:-} ;;
    --script | --units | --vocab-size | --target-vocab | --max-words) prepare+=("$1" "${2:-}") ;;
    --columns | --accelerators | --dev-size | --test-size) import+=("$1" "${2:-}") ;;
    *) fail "unknown option $1. See --help; flags for fairseq-train go after --." ;;
  esac
  need_value "$@" && shift 2
done
[[ ${#corpora[@]} -gt 0 && -n $pairs && -n $exp ]] ||
  fail "--corpus, --pairs and --out are all needed. See --help."
[[ -f $preset ]] || preset=$recipes/transfer/conf/$preset.ini
[[ -f $preset ]] || fail "there is no --preset $(basename "$preset" .ini). Use quick, or give a file."

# Here and below, ${list[@]+"${list[@]}"} is an empty list that macOS's bash accepts.
needs_import=$(workflow needs-import --pairs "$pairs" "${corpora[@]}")
if [[ $needs_import == yes ]]; then
  step import --makes "$exp/corpus" --reads "${corpora[@]}" -- \
    fairseq-ext import "${corpora[@]}" --pair "$pairs" --out "$exp/corpus" \
    --encoding "$encoding" ${import[@]+"${import[@]}"}
  corpora=("$exp/corpus") encoding=utf-8
fi

step prepare --makes "$exp/data" --reads "${corpora[@]}" -- \
  fairseq-ext prepare "${corpora[@]}" --pairs "$pairs" --out "$exp/data" \
  --encoding "$encoding" ${prepare[@]+"${prepare[@]}"}

planned=$(workflow plan --data "$exp/data" --preset "$preset" ${plan[@]+"${plan[@]}"} -- "$@")
flags=()
while IFS= read -r flag; do flags+=("$flag"); done <<<"$planned"
best=checkpoints/checkpoint_best.pt

step train --makes "$exp/checkpoints" --reads "$exp/data" --quiet --resumes -- \
  fairseq-train "$exp/data" "${plugin[@]}" --save-dir "$exp/checkpoints" "${flags[@]}"

# From inside EXP, as fairseq reads a colon in --path as the start of another checkpoint.
(cd "$exp" && step generate --makes "$exp/generate" --reads "$exp/data" "$exp/$best" --quiet -- \
  fairseq-generate data "${plugin[@]}" --path "$best" --gen-subset valid --results-path generate)

step pack --makes "$exp/model" --reads "$exp/data" "$exp/$best" -- \
  fairseq-ext pack "$exp/data" "$exp/$best" --out "$exp/model"

step score --makes "$exp/scores" --reads "$exp/model" "$exp/data" -- \
  fairseq-ext evaluate "$exp/model" "$exp/data" --out "$exp/scores"

step report --makes "$exp/report.html" --reads "$exp/scores" "$exp/model" "$exp/data" -- \
  fairseq-ext report "$exp"

printf '\nThe report is %s\nTo translate a file:\n  %q translate %q < input.txt > output.txt\n' \
  "$exp/report.html" "$(command -v fairseq-ext)" "$exp/model"
