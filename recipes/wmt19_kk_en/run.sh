#!/usr/bin/env bash
# Tables 1 to 6 of Briakou and Carpuat (2019).

# shellcheck source=recipes/lib/steps.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib/steps.sh"

usage() {
  cat <<'END'
usage: fairseq-ext recipe wmt19_kk_en --scale paper|small|mini --out EXP [options]
           [-- flags for fairseq-train]

  --scale NAME|FILE    a name in conf/, or a file like those
  --out EXP            gets tables.md; the same command resumes it
  --corpus FOLDER...   corpus folders (default at paper scale: fetched with mtdata)
  --crawled PATH...    at paper scale, WMT19's crawled Kazakh corpus, for `fairseq-ext import`
  --mono FILE...       English text for Table 6 (default: the corpora's mono.en)
  --pairs CHILD,PARENT (default: kk-en,tr-en)
  --tables 1,2,...     (default: all six)
  --seeds N            runs of each system (default: 3 at paper scale, else 1)
  --jobs N             systems side by side (default: one a GPU, else one a core)
END
}

corpora=() crawled=() mono=() options=() pairs=kk-en,tr-en exp='' scale=''
while [[ $# -gt 0 ]]; do
  if [[ $1 == --*=* ]]; then set -- "${1%%=*}" "${1#*=}" "${@:2}"; fi
  case $1 in
    -h | --help) usage && exit ;;
    --) shift && break ;;
    --corpus | --crawled | --mono)
      need_value "$@" && flag=$1 && shift
      while [[ $# -gt 0 && $1 != --* ]]; do
        case $flag in
          --corpus) corpora+=("$(located "$1")") ;;
          --crawled) crawled+=("$(located "$1")") ;;
          --mono) mono+=("$(located "$1")") ;;
        esac
        shift
      done
      continue
      ;;
    --scale) scale=${2:-} ;;
    --out) exp=$(absolute "${2:-}") ;;
    --pairs) pairs=${2:-} ;;
    --tables | --table) options+=(--tables "${2:-}") ;;
    --seeds | --jobs) options+=("$1" "${2:-}") ;;
    *) fail "unknown option $1. See --help; flags for fairseq-train go after --." ;;
  esac
  need_value "$@" && shift 2
done
[[ -n $scale && -n $exp ]] || fail "--scale and --out are both needed. See --help."
conf=$recipes/wmt19_kk_en/conf
if [[ -f $scale ]]; then scale_file=$(absolute "$scale"); else scale_file=$conf/$scale.ini; fi
[[ -f $scale_file ]] || fail "there is no --scale $scale. Use paper, small or mini, or give a file."

study=("$python" -m fairseq_ext.workflow study --conf "$conf/systems.ini" "$scale_file"
  --runner bash "$recipes/lib/job.sh" --exp "$exp" --pairs "$pairs" ${options[@]+"${options[@]}"})
excerpt_flags=$("${study[@]}" --action excerpt-flags)
read -ra sizes <<<"$excerpt_flags"

# fetch NAME PAIR SPLIT SOURCE...
fetch() {
  step "fetch.$1" --makes "$exp/fetched/$1" --reads "${@:4}" -- fairseq-ext import "${@:4}" \
    --pair "$2" --split "$3" --dev-size 0 --test-size 0 --out "$exp/fetched/$1"
  corpora+=("$exp/fetched/$1")
}

if [[ ${#corpora[@]} -eq 0 ]]; then
  if [[ $scale == paper ]]; then
    [[ ${#crawled[@]} -gt 0 ]] ||
      fail "mtdata lacks WMT19's crawled Kazakh corpus. Download it and give it with --crawled."
    fetch child kk-en train Statmt-news_commentary-14-eng-kaz "${crawled[@]}"
    fetch parent tr-en train OPUS-setimes-v2-eng-tur
    fetch dev kk-en dev Statmt-newsdev_kken-2019-kaz-eng
    fetch test kk-en test Statmt-newstest_kken-2019-kaz-eng
    [[ ${#mono[@]} -gt 0 ]] || mono=(Statmt-news_commentary-14-eng)
  elif [[ $scale == mini ]]; then
    echo "No --corpus was given, so this runs on a small generated one."
    corpora=("$exp/generated")
    step generated --makes "$exp/generated" -- \
      "$python" -m fairseq_ext.corpus.generated "$exp/generated"
  else
    fail "--scale $scale needs --corpus. See --help."
  fi
fi

step corpus --makes "$exp/corpus" --reads "${corpora[@]}" ${mono[@]+"${mono[@]}"} -- \
  "$python" -m fairseq_ext.workflow excerpt "${corpora[@]}" --pairs "$pairs" --out "$exp/corpus" \
  ${sizes[@]+"${sizes[@]}"} --mono ${mono[@]+"${mono[@]}"}

cd "$exp"
"${study[@]}" --action run -- "$@"

shopt -s nullglob
step tables --makes "$exp/tables.md" --reads data/*/codec {runs,ensembles}/*/test -- \
  "${study[@]}" --action tables
echo "The tables are in $exp/tables.md"
