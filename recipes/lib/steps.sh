# shellcheck shell=bash
# Shared by the recipes. Shell only sequences the steps; Python makes the decisions.

set -euo pipefail

recipes=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
  echo "fairseq-ext: error: $*" >&2
  exit 1
}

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

# step NAME --makes PATH [--reads PATH...] [--quiet] [--resumes] -- COMMAND...
# Runs the command unless PATH is up to date. Needs $exp.
step() {
  workflow step --exp "${exp:?}" --name "$@"
}

# need_value FLAG [VALUE]
need_value() {
  [[ $# -ge 2 && -n $2 && $2 != --* ]] || fail "$1 needs a value. See --help."
}

absolute() {
  if [[ $1 == /* ]]; then echo "${1%/}"; else echo "$PWD/${1%/}"; fi
}

# An input that is no file may be an mtdata identifier, and stays as it is.
located() {
  if [[ -e $1 ]]; then absolute "$1"; else echo "$1"; fi
}
