# `make run` and `make test` need only Python 3.15 or newer. They keep what they install in .venv.
# `make lint` also needs Node.js 26.

NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 15))'
PYTHON ?= $(shell for name in python3 python3.15 python; do \
	$$name $(NEW_ENOUGH) 2>/dev/null && echo $$name && exit; done; echo python3)
BIN := .venv/bin

.PHONY: run test lint

# A .venv whose Python is too old, or gone, is made anew.
ifneq ($(shell $(BIN)/python $(NEW_ENOUGH) 2>/dev/null && echo usable),usable)
.PHONY: $(BIN)/pip
endif

# ARGS goes to the command: make run ARGS="--port 9000", make test ARGS=tests/engine
run: .venv/.installed-run
	@exec $(BIN)/clustune serve $(ARGS)

# The kernels are compiled first, or each test process would compile its own copy.
test: .venv/.installed-test
	$(BIN)/python -c 'from clustune.engine.warmup import warm_up; warm_up()'
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.installed-test node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

.venv/.installed-run: pyproject.toml $(BIN)/pip
	@echo "Installing Clustune in .venv, which takes a minute or two the first time."
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.installed-test: pyproject.toml $(BIN)/pip
	@echo "Installing Clustune and its test tools in .venv, which takes a few minutes the first time."
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	@touch $@ .venv/.installed-run

$(BIN)/pip:
	@$(PYTHON) $(NEW_ENOUGH) 2>/dev/null || { \
		echo "Clustune needs Python 3.15 or newer, and found $$($(PYTHON) --version 2>&1)."; \
		echo "Install one, or name it: make $(MAKECMDGOALS) PYTHON=/path/to/python3.15"; \
		exit 1; } >&2
	$(PYTHON) -m venv --clear .venv
