PYTHON ?= python3
BIN := .venv/bin
# The torch release that the tests are known to pass with. Only training and the tests need it.
TORCH := torch==2.13.0
DEMO := spacy-pii anonymize examples/ticket.txt --lang en-GB

.PHONY: demo demo-lowest test lint

demo: .venv/core
	$(BIN)/$(DEMO)

# The built wheel, with each direct dependency at its lowest version, must print what the newest versions print.
demo-lowest: export SPACY_PII_KEY := 0123456789abcdef0123456789abcdef
demo-lowest: .venv/dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --refresh-package spacy-pii --python .venv/lowest --resolution lowest-direct -r pyproject.toml .
	.venv/lowest/bin/$(DEMO) >.venv/lowest/demo.txt
	$(BIN)/$(DEMO) | diff - .venv/lowest/demo.txt

test: .venv/dev
	$(BIN)/python -m pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet $(TORCH) --editable ".[dev,train,analysis,serve,postgres,tables,spark,benchmark]"
	touch $@
