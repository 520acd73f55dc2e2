PYTHON ?= python3
BIN := .venv/bin
# The release that the shipped bundle was trained and exported with.
TORCH := torch==2.13.0

.PHONY: run test lint bench runtime development

run: runtime
	$(BIN)/handcue demo $(ARGS)

test: lint
	sh scripts/system-packages tests
	$(BIN)/pytest $(ARGS)

lint: development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: development
	$(BIN)/python tests/benchmarks/run.py $(ARGS)

runtime: .venv/runtime.stamp
	sh scripts/system-packages libraries

development: .venv/development.stamp
	sh scripts/system-packages libraries

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("handcue needs Python 3.11 or newer: try make PYTHON=python3.11")'
	sh scripts/system-packages venv $(PYTHON)
	$(PYTHON) -m venv .venv

.venv/runtime.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

.venv/development.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install $(TORCH) -e '.[dev]'
	touch $@ .venv/runtime.stamp
