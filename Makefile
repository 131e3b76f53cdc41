# `make run` and `make test` need only Python 3.11 or newer. They keep what they install in .venv.

NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name $(NEW_ENOUGH) 2>/dev/null && echo $$name && exit; done; echo python3)
BIN := .venv/bin

.PHONY: run test lint

# ARGS goes to the command: make run ARGS="--port 9000", make test ARGS=tests/engine
run: .venv/.installed-run
	@exec $(BIN)/clustune serve $(ARGS)

# The kernels are compiled first, or each test process would compile its own copy.
test: .venv/.installed-test
	$(BIN)/python -c 'from clustune.engine.warmup import warm_up; warm_up()'
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.installed-run: pyproject.toml | $(BIN)/pip
	@echo "Installing Clustune in .venv, which takes a minute or two the first time."
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.installed-test: pyproject.toml | $(BIN)/pip
	@echo "Installing Clustune and its test tools in .venv, which takes a few minutes the first time."
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	@touch $@ .venv/.installed-run

$(BIN)/pip:
	@$(PYTHON) $(NEW_ENOUGH) 2>/dev/null || { \
		echo "Clustune needs Python 3.11 or newer, and found $$($(PYTHON) --version 2>&1)."; \
		echo "Install one, or name it: make $(MAKECMDGOALS) PYTHON=/path/to/python3.11"; \
		exit 1; } >&2
	$(PYTHON) -m venv .venv
