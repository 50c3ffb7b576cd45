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
  --preset NAME|FILE   quick (the default), best, or a file like those in conf/
  --updates N          train for this long (default: follows the data)
  --minutes N          fit the best preset into this time
  --mono FILE...       text in your target language, for the best preset to back-translate
  --extend MODEL       start from this model; the same as `fairseq-ext extend`
  --launcher COMMAND   what starts fairseq-train, such as 'torchrun --no-python ...' or srun
  --distill            also make student/, a model that translates several times faster
  --script, --units, --vocab-size, --target-vocab, --max-words, --keep-noisy
                       as in `fairseq-ext prepare`
  --columns, --accelerators, --dev-size, --test-size, --encoding
                       as in `fairseq-ext import`
END
}

option() {
  case $1 in
    --corpus) paths "$@" && corpora+=("${found[@]}") ;;
    --pairs) one "$@" && pairs=$2 ;;
    --out) one "$@" && exp=$(absolute "$2") ;;
    --preset) one "$@" && preset=$2 ;;
    --updates) one "$@" && updates=$2 ;;
    --minutes) one "$@" && minutes=$2 ;;
    --mono) paths "$@" && mono+=("${found[@]}") ;;
    --extend) one "$@" && parent=$(absolute "$2") ;;
    --distill) none "$@" && distill=yes ;;
    --launcher) one "$@" && export FAIRSEQ_EXT_LAUNCHER=$2 ;;
    --encoding) one "$@" && encoding=$2 ;;
    --keep-noisy) none "$@" && text+=("$1") ;;
    --script | --max-words) one "$@" && text+=("$@") ;;
    --units | --vocab-size) one "$@" && units+=("$@") ;;
    --target-vocab) # a word, a size or a folder
      one "$@"
      if [[ $2 =~ ^(shared|[0-9]+)$ ]]; then units+=("$@"); else units+=("$1" "$(absolute "$2")"); fi
      ;;
    --columns | --accelerators | --dev-size | --test-size) one "$@" && import+=("$@") ;;
    *) unknown "$1" ;;
  esac
}

corpora=() mono=() import=() text=() units=() encoding=utf-8
pairs='' exp='' preset='' updates='' minutes='' parent='' distill='' generating=''
read_options "$@"
[[ ${#corpora[@]} -gt 0 && -n $pairs && -n $exp ]] ||
  fail "--corpus, --pairs and --out are all needed. See --help."
preset=${preset:-${parent:+extend}}
if [[ -n $minutes || ${#mono[@]} -gt 0 ]]; then preset=${preset:-best}; fi
[[ -f ${preset:=quick} ]] || preset=$recipes/transfer/conf/$preset.ini
[[ -f $preset ]] ||
  fail "there is no --preset $(basename "$preset" .ini). Use quick or best, or give a file."
preset=$(absolute "$preset")
rounds=$(workflow rounds "$preset")
[[ -z $minutes || ($rounds == 2 && -z $updates) ]] ||
  fail "--minutes sets the updates of --preset best. Give that preset, and no --updates."
if [[ -n $minutes ]]; then
  most=$(workflow most-units "$preset" --minutes "$minutes")
  units+=(--max-vocab-size "$most")
fi
for path in ${mono[@]+"${mono[@]}"}; do
  [[ $rounds == 2 ]] || fail "only --preset best uses --mono. Give that preset, or leave it out."
  [[ -f $path ]] || fail "--mono $path is no file. Check the path."
done
if [[ -n $parent ]]; then
  [[ $rounds == 1 ]] || fail "--extend trains one model. Leave out --preset best."
  pairs=$(workflow pairs-to-extend "$parent" "${corpora[@]}" --pairs "$pairs" --exp "$exp")
fi
open_experiment

# Here and below, ${list[@]+"${list[@]}"} is an empty list that macOS's bash accepts.
imported=$exp/corpus given=("${corpora[@]}") given_encoding=$encoding
import_unless_corpus --encoding "$encoding" ${import[@]+"${import[@]}"}
[[ ${corpora[0]} != "$imported" ]] || encoding=utf-8

step prepare --makes "$exp/data" --reads "${corpora[@]}" ${parent:+"$parent"} -- \
  fairseq-ext prepare "${corpora[@]}" --pairs "$pairs" --out "$exp/data" \
  --encoding "$encoding" ${text[@]+"${text[@]}"} ${units[@]+"${units[@]}"} \
  ${parent:+--extend "$parent"}

# train STEP_ENDING DATA CHECKPOINTS MODEL FLAG_OF_THE_PLAN...
train() {
  local planned flag flags=()
  planned=$(workflow plan --data "$2" --preset "$preset" "${@:5}")
  while IFS= read -r flag; do flags+=("$flag"); done <<<"$planned"
  step "train$1" --makes "$3" --reads "$2" ${parent:+"$parent/model.pt"} --quiet --resumes -- \
    fairseq-train "$2" "${plugin[@]}" --save-dir "$3" "${flags[@]}"
  if [[ -z $1 ]]; then # beside the next steps, which mostly wait for Python to start
    generate &
    generating=$!
  fi
  step "pack$1" --makes "$4" --reads "$2" "$3/checkpoint_best.pt" -- \
    fairseq-ext pack "$2" "$3/checkpoint_best.pt" --out "$4"
}

# From inside EXP, as fairseq reads a colon in --path as the start of another checkpoint.
generate() {
  local best=checkpoints/checkpoint_best.pt
  cd "$exp"
  OMP_NUM_THREADS=1 step generate --makes "$exp/generate" --quiet --drafts \
    --reads "$exp/data" "$exp/$best" -- \
    fairseq-generate data "${plugin[@]}" --path "$best" --gen-subset valid --results-path generate
}

# score STEP_ENDING MODEL SCORES
score() {
  step "score$1" --makes "$3" --reads "$2" "$exp/data" -- \
    fairseq-ext evaluate "$2" "$exp/data" --out "$3"
}

trap wait EXIT
if [[ $rounds == 1 ]]; then
  train '' "$exp/data" "$exp/checkpoints" "$exp/model" ${updates:+--updates "$updates"} \
    ${parent:+--extend "$parent"} -- ${train_flags[@]+"${train_flags[@]}"}
else
  (cd "$exp" && workflow best --corpus "${corpora[@]}" --given "${given[@]}" \
    --mono ${mono[@]+"${mono[@]}"} --given-encoding "$given_encoding" --seconds-spent "$SECONDS" \
    --runner bash "$recipes/lib/job.sh" --preset "$preset" --encoding "$encoding" \
    ${text[@]+"${text[@]/#/--text=}"} ${units[@]+"${units[@]/#/--unit=}"} \
    ${updates:+--updates "$updates"} ${minutes:+--minutes "$minutes"} \
    -- ${train_flags[@]+"${train_flags[@]}"})
fi

score '' "$exp/model" "$exp/scores"
step report --makes "$exp/report.html" --quiet \
  --reads "$exp/scores" "$exp/model" "$exp/data" ${parent:+"$parent"} -- \
  fairseq-ext report "$exp" ${parent:+"$parent"} --out "$exp/report.html"
[[ -z $generating ]] || wait "$generating"

if [[ -n $distill ]]; then
  taught=$exp/distilled
  data=$(workflow data-of "$exp/model" "$exp"/{runs/synthetic/,,runs/alone/}data)
  step distill --makes "$taught/data" --reads "$exp/model" "$data" -- \
    fairseq-ext distill "$exp/model" "$data" --out "$taught/data"
  train -student "$taught/data" "$taught/checkpoints" "$exp/student" --teacher "$exp/model"
  score -student "$exp/student" "$taught/scores"
  echo "The student is $exp/student. Use it in place of the model below."
fi

printf '\nThe report is %s\nTo translate a file:\n  %q translate %q < input.txt > output.txt\n' \
  "$exp/report.html" "$(command -v fairseq-ext)" "$exp/model"
