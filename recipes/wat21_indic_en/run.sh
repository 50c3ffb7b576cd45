#!/usr/bin/env bash
# The tables of Khatri, Saini and Bhattacharyya (2021), and the comparisons that they lack.

# shellcheck source=recipes/lib/study.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib/study.sh"

usage() {
  cat <<'END'
usage: fairseq-ext recipe wat21_indic_en --scale paper|small|mini --out EXP [options]
           [-- flags for fairseq-train]

  --scale NAME|FILE    a name in conf/, or a file like those
  --out EXP            gets tables.md; the same command resumes it
  --corpus PATH...     corpus folders, the MultiIndicMT archive (packed or not), or any files
                       that `fairseq-ext import` reads
  --pairs PAIRS        at least one of each family (default: the paper's ten; four if generated)
  --tables 1,2,...     (default: all seven)
  --seeds N            runs of each system (default: 1)
  --jobs N             systems side by side (default: one a GPU, else one a core)
  --launcher COMMAND   what starts fairseq-train, such as 'torchrun --no-python ...' or srun
END
}

option() {
  study_option "$@"
}

pairs=''
read_options "$@"
[[ ${#corpora[@]} -gt 0 || $scale != paper ]] ||
  fail "mtdata lacks the training set. Download indic_wat_2021.tar.gz and give it with --corpus."
[[ ${#corpora[@]} -gt 0 ]] || pairs=${pairs:-hi-en,gu-en,kn-en,ta-en}
pairs=${pairs:-bn-en,gu-en,hi-en,mr-en,or-en,pa-en,kn-en,ml-en,ta-en,te-en}
open_study wat21 wat21_indic_en
need_corpus

for n in "${!corpora[@]}"; do
  if [[ ${corpora[n]} == *.tar.gz || ${corpora[n]} == *.tgz ]]; then
    step "unpack.$n" --makes "$exp/unpacked/$n" --reads "${corpora[n]}" -- \
      bash "$recipes/wat21_indic_en/unpack.sh" "${corpora[n]}" "$exp/unpacked/$n"
    corpora[n]=$exp/unpacked/$n
  fi
done

imported=$exp/imported
if [[ $scale == paper ]]; then
  import_unless_corpus --dev-size 0 --test-size 0
  lacking=$(workflow lacking --pairs "$pairs" "${corpora[@]}")
  while read -r pair split languages; do
    [[ -z $pair ]] || fetch "$split.$pair" "$pair" "$split" "AI4Bharath-wat_$split-2021-$languages"
  done <<<"$lacking"
else
  import_unless_corpus
fi

# shellcheck disable=SC2119  # it needs no flags here
excerpt
run_study
