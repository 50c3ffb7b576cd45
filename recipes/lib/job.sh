#!/usr/bin/env bash
# job.sh KIND PLACE WORD...: make one folder of a study. Runs inside the experiment's folder.

# shellcheck source=recipes/lib/steps.sh
source "$(dirname "${BASH_SOURCE[0]}")/steps.sh"

exp=$PWD kind=$1 place=$2
name=${place#*/}
shift 2

# The words that name a file or folder of the study are the job's inputs.
reads=()
for word in "$@"; do
  case $word in
    corpus | corpus/* | data/* | runs/*) reads+=("$word") ;;
  esac
done

# decode DATA MODEL_FILE...: the first pair's test set
decode() {
  local data=$1 paths
  shift
  paths=$(IFS=: && echo "$*")
  step "test.$name" --makes "$place/test" --reads "$data" "$@" --quiet -- \
    fairseq-generate "$data" "${plugin[@]}" --path "$paths" --beam 5 --results-path "$place/test"
}

case $kind in
  prepare)
    step "data.$name" --makes "$place" --reads "${reads[@]}" --quiet -- \
      fairseq-ext prepare "$@" --out "$place"
    ;;
  synthesise)
    step "data.$name" --makes "$place" --reads "${reads[@]}" -- \
      fairseq-ext backtranslate "$@" --out "$place"
    ;;
  train)
    best=$place/checkpoints/checkpoint_best.pt
    step "train.$name" --makes "$place/checkpoints" --reads "${reads[@]}" --quiet --resumes -- \
      fairseq-train "$@" "${plugin[@]}" --save-dir "$place/checkpoints"
    step "pack.$name" --makes "$place/model" --reads "$1" "$best" --quiet -- \
      fairseq-ext pack "$1" "$best" --out "$place/model"
    decode "$1" "$place/model/model.pt"
    ;;
  ensemble)
    members=("${@:2}")
    decode "$1" "${members[@]/%//model/model.pt}"
    ;;
esac
