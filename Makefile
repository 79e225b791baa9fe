BIN := .venv/bin

.PHONY: run test lint bench train screenshots lock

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

# Rewrites loomtui/memory/reading/weights. A fixed number of threads, so that the same examples give the same weights.
train: .venv/dev.stamp
	$(BIN)/python -m pip install --quiet --editable ".[train]"
	OMP_NUM_THREADS=2 $(BIN)/python -m training $(ARGS)

screenshots: .venv/dev.stamp
	$(BIN)/python -m tests.screenshots

# Needs uv. `uv pip compile` is used because, unlike `uv lock`, it records no download addresses.
COMPILE := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
lock:
	$(COMPILE) -o requirements.lock
	$(COMPILE) --extra dev -c requirements.lock -o tests/requirements.lock

# PYTHON names the interpreter for .venv. Without it, the first one that the dependencies have wheels for is taken.
INSTALL := $(or $(PYTHON),python3) scripts/install.py

.venv/run.stamp: requirements.lock pyproject.toml
	@echo "Installing loomtui into .venv (once; a few minutes)"
	@$(INSTALL) run $(PYTHON)
	@touch $@

.venv/dev.stamp: tests/requirements.lock .venv/run.stamp
	@$(INSTALL) dev $(PYTHON)
	@touch $@
