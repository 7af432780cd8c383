PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.DELETE_ON_ERROR:
.PHONY: run classroom test test-all lint bench

run: .venv/installed
	$(BIN)/python cli.py

classroom: .venv/installed
	$(BIN)/python cli.py --classroom

# The slow tests would take CI past ten minutes on two busy cores. Run them before a release.
test: CHOSEN := not slow
test test-all: .venv/installed-dev
	$(BIN)/python -c "import engine; engine.compile_all()"
	$(BIN)/python -m pytest -n auto --dist loadfile --no-loadscope-reorder -m "$(CHOSEN)"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy .

bench: .venv/installed
	$(BIN)/python -m benchmarks.iteration

.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/installed: .venv/pyvenv.cfg requirements.txt
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/installed-dev: .venv/installed pyproject.toml
	$(BIN)/python -m pip install --quiet --group dev
	touch $@
