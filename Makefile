PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench screenshots lock

run: .venv/run.stamp
	@$(BIN)/loomtui $(ARGS)

test: .venv/dev.stamp
	$(BIN)/pytest -n 2 $(ARGS)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev.stamp
	$(BIN)/python -m tests.bench $(ARGS)

screenshots: .venv/dev.stamp
	$(BIN)/python -m tests.screenshots

# Needs uv. `uv pip compile` is used because, unlike `uv lock`, it records no download addresses.
COMPILE := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
lock:
	$(COMPILE) -o requirements.lock
	$(COMPILE) --extra dev -c requirements.lock -o tests/requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "loomtui needs Python 3.11 or newer: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: requirements.lock pyproject.toml | $(BIN)/python
	@echo "Installing loomtui into .venv (once; a few minutes)"
	$(BIN)/python -m pip install --quiet --require-hashes --no-deps -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@touch $@

.venv/dev.stamp: tests/requirements.lock .venv/run.stamp
	$(BIN)/python -m pip install --quiet --require-hashes --no-deps -r tests/requirements.lock
	@touch $@
