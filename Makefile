PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: install quickstart test lint lock

install: $(VENV)/.installed

$(VENV)/.installed: setup.py requirements.lock scripts/install.sh
	@bash scripts/install.sh "$(PYTHON)" "$(VENV)"
	@touch "$@"

quickstart: install
	$(BIN)/fairseq-ext recipe quickstart $(ARGS)

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/shellcheck -x .ci/run scripts/*.sh recipes/*/*.sh examples/*.sh

# Needs uv. torch is left out, as its dependencies differ with the hardware.
lock:
	echo torch | uv pip compile setup.py --all-extras --excludes /dev/stdin --universal \
	  --python-version 3.15 --upgrade --generate-hashes --no-header --no-annotate --quiet \
	  --output-file requirements.lock
