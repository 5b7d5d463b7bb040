# Each target installs what it needs: Python packages in .venv, and R in the user's data folder.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: test demo lint wheel-check r gitea

test: .venv/installed-dev r gitea
	$(BIN)/pytest -n 2

demo: r
	$(BIN)/reportgen report examples/binary.csv -o build/demo.pdf -o build/demo.html

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/installed-dev
	.ci/wheel-check $(BIN)/python

r: .venv/installed
	$(BIN)/reportgen setup-r

gitea: .venv/installed
	$(BIN)/python tests/publish/install_gitea.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
