PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test check bench

demo: $(VENV)/installed
	@echo "== A screenshot, with no set-up"
	$(BIN)/glifo read examples/screenshot.png
	@echo "== A typeface taught from its glyph sheet"
	$(BIN)/glifo train examples/typeface --fresh
	$(BIN)/glifo read -m examples/typeface examples/page.bmp
	@echo "== Handwritten numbers"
	$(BIN)/glifo read -m digits examples/numbers.jpg

test: $(VENV)/developed
	$(BIN)/pytest

check: $(VENV)/developed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# An editable install is not compiled by pip, and compiling on every start would double the time of a short read.
$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	touch $@

$(VENV)/developed: $(VENV)/installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
