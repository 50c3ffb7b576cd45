#!/usr/bin/env bash
# job.sh KIND PLACE WORD...: make one folder of a study or of the best preset.
# Runs inside the experiment's folder.

# shellcheck source=recipes/lib/steps.sh
source "$(dirname "${BASH_SOURCE[0]}")/steps.sh"

exp=$PWD kind=$1 place=$2
name=${place#*/}
name=${name%/data}
shift 2

# The words that name a file or folder of the experiment, or a user's own, are the job's inputs.
reads=()
for word in "$@"; do
  case $word in
    /*) [[ $kind == train || ! -e $word ]] || reads+=("$word") ;; # training's may be outputs
    corpus | corpus/* | data | data/* | runs/*)
      IFS=: read -ra paths <<<"$word"
      reads+=("${paths[@]}")
      ;;
  esac
done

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
    ;;
  time)
    step "time.$name" --makes "$place" --quiet --resumes -- fairseq-train "$@" "${plugin[@]}" \
      --save-dir "$place" --no-save --disable-validation
    rmdir "$place"
    ;;
  choose)
    # One name for whatever makes the model, so that an experiment can change its preset.
    step pack --makes "$place" --reads "${reads[@]}" -- fairseq-ext choose "$@" --out "$place"
    ;;
  decode)
    step "test.${name/\/test\//.}" --makes "$place" --reads "${reads[@]}" --quiet --drafts -- \
      fairseq-generate "$@" "${plugin[@]}" --results-path "$place"
    ;;
  draw)
    step "draw.$name" --makes "$place" --reads "${reads[@]}" --quiet -- \
      fairseq-ext overlap "$@" --heat-map "$place"
    ;;
esac
