# shellcheck shell=bash
# The steps of a recipe that writes a paper's tables.

# shellcheck source=recipes/lib/steps.sh
source "$(dirname "${BASH_SOURCE[0]}")/steps.sh"

corpora=() options=() exp='' scale=''

study_option() {
  case $1 in
    --corpus) paths "$@" && corpora+=("${found[@]}") ;;
    --scale) one "$@" && scale=$2 ;;
    --out) one "$@" && exp=$(absolute "$2") ;;
    --pairs) one "$@" && pairs=$2 ;;
    --tables | --table) one "$@" && options+=(--tables "$2") ;;
    --seeds | --jobs) one "$@" && options+=("$@") ;;
    --launcher) one "$@" && export FAIRSEQ_EXT_LAUNCHER=$2 ;;
    *) unknown "$1" ;;
  esac
}

# open_study PAPER RECIPE: checks the options before any work is done
open_study() {
  local conf=$recipes/$2/conf file flags
  [[ -n $scale && -n $exp ]] || fail "--scale and --out are both needed. See --help."
  if [[ -f $scale ]]; then file=$(absolute "$scale"); else file=$conf/$scale.ini; fi
  [[ -f $file ]] || fail "there is no --scale $scale. Use paper, small or mini, or give a file."
  files=("$conf/systems.ini" "$file")
  study=("$python" -m fairseq_ext.workflow study --paper "$1" --conf "${files[@]}" --exp "$exp"
    --runner bash "$recipes/lib/job.sh" --pairs "$pairs" ${options[@]+"${options[@]}"})
  flags=$("${study[@]}" --action excerpt-flags)
  read -ra sizes <<<"$flags"
  open_experiment
}

# fetch NAME PAIR SPLIT SOURCE...
fetch() {
  step "fetch.$1" --makes "$exp/fetched/$1" --reads "${@:4}" -- fairseq-ext import "${@:4}" \
    --pair "$2" --split "$3" --dev-size 0 --test-size 0 --out "$exp/fetched/$1"
  corpora+=("$exp/fetched/$1")
}

need_corpus() {
  [[ ${#corpora[@]} -eq 0 ]] || return 0
  [[ $scale == mini ]] || fail "--scale $scale needs --corpus. See --help."
  echo "No --corpus was given, so this runs on a small generated one."
  corpora=("$exp/generated")
  step generated --makes "$exp/generated" -- \
    "$python" -m fairseq_ext.workflow generate --pairs "$pairs" --out "$exp/generated"
}

# excerpt [FLAG...] [--mono FILE...]: leaves the study's text in corpus/
excerpt() {
  local word reads=("${corpora[@]}")
  for word in "$@"; do [[ $word == --* ]] || reads+=("$word"); done
  step corpus --makes "$exp/corpus" --reads "${reads[@]}" -- \
    "$python" -m fairseq_ext.workflow excerpt "${corpora[@]}" --pairs "$pairs" \
    --out "$exp/corpus" ${sizes[@]+"${sizes[@]}"} "$@"
}

run_study() {
  cd "$exp" || exit
  "${study[@]}" --action run -- ${train_flags[@]+"${train_flags[@]}"}
  shopt -s nullglob
  step tables --makes "$exp/tables.md" --reads "${files[@]}" data/*/codec {runs,ensembles}/*/test \
    -- "${study[@]}" --action tables
  echo "The tables are in $exp/tables.md"
}
