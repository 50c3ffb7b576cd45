#!/usr/bin/env bash
# install.sh PYTHON VENV: a virtual environment with this checkout and its locked dependencies.

set -euo pipefail
python=$1 venv=$2
torch=torch==2.16.0
export PIP_DISABLE_PIP_VERSION_CHECK=1

fail() {
  echo "error: $*" >&2
  exit 1
}

holds() {
  "$python" -c "import os, sys, sysconfig; sys.exit(not ($1))"
}

pip() {
  "$venv/bin/python" -m pip --quiet "$@"
}

# locked 1 prints fairseq's entry in the lock file, and locked 0 all the others.
locked() {
  awk -v wanted="$1" '/^[a-z]/ { fairseq = /^fairseq-fixed==/ } fairseq == wanted' requirements.lock
}

is_current='sys.version_info >= (3, 15)'
holds "$is_current" ||
  fail "$python is not Python 3.15 or later. Name one: make PYTHON=python3.15 ..."
[[ ! -x $venv/bin/python ]] || python=$venv/bin/python holds "$is_current" ||
  fail "$venv was made with a Python older than 3.15. Remove that folder, and run this again."

build=$("$python" -c 'import sysconfig; print(sysconfig.get_config_var("SOABI"))')
wheels=${XDG_CACHE_HOME:-$HOME/.cache}/fairseq-ext/$build-${torch/==/-}
if ! compgen -G "$wheels/*.whl" >/dev/null; then
  compiler=${CXX:-c++}
  if ! "${compiler%% *}" --version >/dev/null 2>&1 ||
    ! holds 'os.path.exists(sysconfig.get_path("include") + "/Python.h")'; then
    fail "fairseq is built from source, which needs a C++ compiler and Python's headers.
  Debian or Ubuntu: sudo apt install g++ python3-dev
  Fedora:           sudo dnf install gcc-c++ python3-devel
  macOS:            xcode-select --install"
  fi
fi

[[ -x $venv/bin/pip ]] || "$python" -m venv "$venv" ||
  fail "cannot make a virtual environment. On Debian or Ubuntu: sudo apt install python3-venv"
echo "[1/4] Installing PyTorch. With its GPU libraries this is a download of several GB."
pip install "$torch"
echo "[2/4] Installing the other libraries (about a minute)."
locked 0 >"$venv/libraries.lock"
pip install --require-hashes --no-deps --requirement "$venv/libraries.lock"

if compgen -G "$wheels/*.whl" >/dev/null; then
  echo "[3/4] Using the fairseq that was built earlier, in $wheels."
else
  echo "[3/4] Compiling fairseq (one to three minutes, once: the result is kept in $wheels)."
  locked 1 >"$venv/fairseq.lock"
  # An isolated build would download a second PyTorch, and debugging symbols double the time.
  CFLAGS="-g0 -O1" CXXFLAGS="-g0 -O1" pip wheel --require-hashes --no-deps --no-build-isolation \
    --requirement "$venv/fairseq.lock" --wheel-dir "$wheels"
fi
echo "[4/4] Installing fairseq and fairseq-ext."
pip install --no-deps "$wheels"/*.whl
pip install --no-deps --no-build-isolation --editable .
echo "Installed. To use the commands: source $venv/bin/activate"
