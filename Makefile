PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint format bench quality pictures wheel-check lowest-check

demo: $(VENV)/.installed
	$(BIN)/dlspp partition sample_data/fermenter.csv --format table -o out

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Speed and memory. ONLY=peers runs one section; see docs/performance.md.
bench: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q dlspp_cli
	$(BIN)/python -m tests.benchmarks.speed $(ONLY)
	$(if $(ONLY),,$(BIN)/python -m tests.benchmarks.report_size)

# How often the answers are right.
quality: $(VENV)/.installed-dev
	$(BIN)/python -m tests.benchmarks.choice_accuracy
	$(BIN)/python -m tests.benchmarks.series_accuracy
	$(BIN)/python -m tests.benchmarks.recipe_steps
	$(BIN)/python -m tests.benchmarks.alignment_accuracy
	$(BIN)/python -m tests.benchmarks.monitor_quality
	$(BIN)/python -m tests.benchmarks.finished_batches
	$(BIN)/python -m tests.benchmarks.review_quality
	$(BIN)/python -m tests.benchmarks.outcome_accuracy

# The pictures of the README and the docs. It needs Chromium.
pictures: $(VENV)/.installed-dev
	$(BIN)/python -m tests.pictures

wheel-check:
	PYTHON=$(PYTHON) bash .ci/check-wheel

# The tests, on the oldest dependencies that pyproject.toml allows.
lowest-check:
	PYTHON=$(PYTHON) bash .ci/check-lowest

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q dlspp_cli
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q dlspp_cli
	touch $@ $(VENV)/.installed
