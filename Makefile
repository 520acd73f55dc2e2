RELEASE := $(shell cat .python-version)
PYTHON ?= $(if $(shell command -v python$(RELEASE)),python$(RELEASE),python3)
BIN := .venv/bin
# Missing from an environment that another Python release made.
PIP := $(BIN)/pip$(RELEASE)
# The release that the shipped bundle is exported with.
TORCH := torch==2.16.0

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

$(PIP):
	@$(PYTHON) -V 2>/dev/null | grep -qF 'Python $(RELEASE).' || { \
		echo "error: handcue needs Python $(RELEASE), and $(PYTHON) is not that: install python$(RELEASE), or name it with make PYTHON=PATH" >&2; \
		exit 1; }
	sh scripts/system-packages venv $(PYTHON)
	$(PYTHON) -m venv $(if $(wildcard $(BIN)/python$(RELEASE)),,--clear) .venv

.venv/runtime.stamp: pyproject.toml $(PIP)
	$(PIP) install -e .
	touch $@

.venv/development.stamp: pyproject.toml $(PIP)
	$(PIP) install $(TORCH) -e '.[dev]'
	touch $@ .venv/runtime.stamp
