#!/usr/bin/env bash
# A Kazakh to English translator, trained with Turkish's help on LibreOffice's interface text.

# shellcheck source=recipes/lib/steps.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib/steps.sh"

usage() {
  echo "usage: fairseq-ext recipe quickstart [--out EXP] [options of the transfer recipe]"
}

option() {
  if [[ $1 == --out ]]; then one "$@" && exp=$(absolute "$2"); else rest+=("$@"); fi
}

exp=$PWD/experiments/quickstart rest=()
read_options "$@"
open_experiment

corpus=$exp/text
if command -v apt-get >/dev/null; then
  echo "Fetching LibreOffice's Kazakh and Turkish interface text with apt (about 2 MB)."
  (cd "$exp" && step download --makes "$exp/catalogues" --quiet -- \
    bash "$recipes/quickstart/download.sh" catalogues) || corpus=''
else
  corpus=''
fi

if [[ -n $corpus ]]; then
  step catalogues --makes "$corpus" --reads "$exp/catalogues" -- \
    fairseq-ext import "$exp/catalogues" --pair kk-en,tr-en --accelerators '~_' --out "$corpus"
else
  echo "apt is missing or cannot fetch that text, so this trains on a small generated corpus."
  echo "It shows that everything works; its scores say nothing about real Kazakh."
  corpus=$exp/generated
  step generated --makes "$corpus" -- \
    "$python" -m fairseq_ext.workflow generate --pairs kk-en,tr-en --out "$corpus"
fi

exec bash "$recipes/transfer/run.sh" --corpus "$corpus" --pairs kk-en,tr-en --out "$exp" \
  ${rest[@]+"${rest[@]}"} -- ${train_flags[@]+"${train_flags[@]}"}
