PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
# Threads that spin while they wait would hold up the other worker.
IN_PARALLEL := OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: serve test programs

serve: .venv/installed
	$(BIN)/nativecursor serve $(ARGS)

test: .venv/test-installed .venv/frameworks/installed programs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
ifdef ARGS
	$(BIN)/pytest $(ARGS)
else
	$(BIN)/pytest -m wall_clock
	$(IN_PARALLEL) -m "not wall_clock"
endif

.venv/installed: pyproject.toml client/pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable . --editable client
	touch $@

.venv/test-installed: .venv/installed
	$(BIN)/pip install --editable '.[test]'
	touch $@

# Pipecat and LiveKit hold back libraries that the server needs newer.
.venv/frameworks/installed: examples/requirements.txt | .venv/installed
	$(PYTHON) -m venv .venv/frameworks
	.venv/frameworks/bin/pip install --requirement $<
	touch $@

programs:
	@missing=$$(for name in chromium flite npm prometheus; do command -v $$name >/dev/null || echo $$name; done); \
	[ -z "$$missing" ] || { \
		$(SUDO) apt-get update && \
		$(SUDO) apt-get install --yes --no-install-recommends $$missing; }
