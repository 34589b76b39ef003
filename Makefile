PYTHON ?= python3
PROJECT ?= studio
PORT ?= 7860
# The release that the project is tested with. pip would otherwise take the newest.
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: run test browser

run: .venv/installed
	$(BIN)/lapsdiff app $(PROJECT) --port $(PORT) --demo

test: .venv/installed-dev browser
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

# The system's Chromium if it has or can get one; else Playwright's own.
browser: .venv/installed-dev
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
	  || { [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -q && apt-get install -qy chromium; } \
	  || $(BIN)/playwright install chromium

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet "$(TORCH)" -e .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet "$(TORCH)" -e ".[dev]"
	$(BIN)/pip install --quiet --no-deps resemblyzer
	@touch $@ .venv/installed
