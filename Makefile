PYTHON ?= python3
VENV ?= .venv

.PHONY: demo test lint

demo: $(VENV)/product.installed
	$(VENV)/bin/videoproc analyze sample_videos -o out
	$(VENV)/bin/videoproc evaluate out sample_videos

test: $(VENV)/dev.installed
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(VENV)/bin/pytest

lint: $(VENV)/dev.installed
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache

$(VENV)/product.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --editable .
	touch $@

$(VENV)/dev.installed: $(VENV)/product.installed
	$(VENV)/bin/pip install --quiet --editable '.[dev]'
	touch $@
