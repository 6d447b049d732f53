PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PEERS = $(VENV)/peers

.PHONY: demo test check bench

demo: $(VENV)/installed
	@echo "== A window, with no set-up"
	$(BIN)/glifo read examples/window.png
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

# Tesseract and Chromium are taken from the PATH. `make bench DATA=folder` adds the learning libraries; docs/speed.md has the folder's layout.
bench: $(VENV)/developed $(PEERS)/installed
	$(BIN)/python benchmarks/reading.py --rapidocr $(PEERS)/bin/python
	$(BIN)/python benchmarks/studio.py examples/screenshot.png examples/listing-2.png
ifdef DATA
	$(BIN)/pip install --quiet torch
	$(BIN)/python benchmarks/network.py $(DATA)/mnist
	$(BIN)/python benchmarks/kernel.py $(DATA)
endif

# RapidOCR brings its own build of OpenCV, so it lives apart.
$(PEERS)/installed: | $(BIN)/python
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet rapidocr onnxruntime
	touch $@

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
