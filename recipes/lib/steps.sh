# shellcheck shell=bash
# Shared by the recipes. Shell only sequences the steps; Python makes the decisions.

set -euo pipefail

recipes=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
  echo "fairseq-ext: error: $*" >&2
  exit 1
}

# shellcheck source=recipes/lib/options.sh
source "$recipes/lib/options.sh"

# The environment that ran `fairseq-ext recipe`, else the active one, else the checkout's own.
if [[ -n ${FAIRSEQ_EXT_PYTHON:-} ]]; then
  PATH=$(dirname "$FAIRSEQ_EXT_PYTHON"):$PATH
elif ! command -v fairseq-ext >/dev/null; then
  PATH=$recipes/../.venv/bin:$PATH
fi
command -v fairseq-ext >/dev/null ||
  fail "fairseq-ext is not on the PATH. Activate its environment, or run 'make install'."
python=${FAIRSEQ_EXT_PYTHON:-$(dirname "$(command -v fairseq-ext)")/python}
[[ -x $python ]] || python=python3
export PYTHONUNBUFFERED=1 PYTHONUTF8=1
# shellcheck disable=SC2034  # for the recipes
plugin=(--user-dir "$(fairseq-ext user-dir)" --task multilingual_concat)

workflow() {
  "$python" -m fairseq_ext.workflow "$@"
}

# Keeps other runs out of $exp, and has the steps end when this shell does.
open_experiment() {
  mkdir -p "${exp:?}/.steps" 2>/dev/null && [[ -w $exp/.steps ]] ||
    fail "cannot write to $exp. Give another --out."
  exec 9>>"$exp/.steps/lock"
  workflow lock 9 --exp "$exp"
  export FAIRSEQ_EXT_RECIPE=$$
}

# step NAME --makes PATH [--reads PATH...] [--quiet] [--resumes] [--drafts] -- COMMAND...
# Runs the command unless PATH is up to date. See fairseq_ext/workflow/steps.py.
step() {
  workflow step --exp "${exp:?}" --name "$@"
}

# import_unless_corpus [FLAG...]: makes $corpora corpus folders that serve $pairs, in $imported
import_unless_corpus() {
  local needed
  needed=$(workflow needs-import --pairs "${pairs:?}" "${corpora[@]}")
  [[ $needed == yes ]] || return 0
  step import --makes "${imported:?}" --reads "${corpora[@]}" -- \
    fairseq-ext import "${corpora[@]}" --pair "$pairs" --out "$imported" "$@"
  corpora=("$imported")
}
