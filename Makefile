PYTHON ?= python3
BIN := .venv/bin

.PHONY: install serve test lint lock

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

serve: install
	exec $(BIN)/adlbench serve $(if $(PORT),--port $(PORT))

test: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make lock" --quiet --output-file requirements.txt
