#!/usr/bin/env bash
# Tables 1 to 6 of Briakou and Carpuat (2019).

# shellcheck source=recipes/lib/study.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib/study.sh"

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
  --launcher COMMAND   what starts fairseq-train, such as 'torchrun --no-python ...' or srun
END
}

option() {
  case $1 in
    --crawled) paths "$@" && crawled+=("${found[@]}") ;;
    --mono) paths "$@" && mono+=("${found[@]}") ;;
    *) study_option "$@" ;;
  esac
}

crawled=() mono=() pairs=kk-en,tr-en
read_options "$@"
open_study wmt19 wmt19_kk_en

if [[ ${#corpora[@]} -eq 0 && $scale == paper ]]; then
  [[ ${#crawled[@]} -gt 0 ]] ||
    fail "mtdata lacks WMT19's crawled Kazakh corpus. Download it and give it with --crawled."
  fetch child kk-en train Statmt-news_commentary-14-eng-kaz "${crawled[@]}"
  fetch parent tr-en train OPUS-setimes-v2-eng-tur
  fetch dev kk-en dev Statmt-newsdev_kken-2019-kaz-eng
  fetch test kk-en test Statmt-newstest_kken-2019-kaz-eng
  [[ ${#mono[@]} -gt 0 ]] || mono=(Statmt-news_commentary-14-eng)
fi
need_corpus

excerpt --with-parent --mono ${mono[@]+"${mono[@]}"}
run_study
