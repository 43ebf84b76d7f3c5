# Each target sets up what it needs in .venv. PROJECT may name a built wheel in place of this tree.
PYTHON ?= python3
PROJECT ?= --editable .
BIN := .venv/bin
STUBS := build/stubs
# DATA names the folder with the public recordings, for the benchmarks that can use them.
WITH_DATA := $(if $(DATA),--data $(DATA))

.PHONY: demo test test-slow lint train bench power signals subsets error-rates
.SECONDARY:

demo: .venv/has-core
	$(BIN)/indep16 validate

test: .venv/has-dev
	$(BIN)/python -m tools.pico_image || [ -z "$$CI" ]
	$(BIN)/pytest --numprocesses auto --dist worksteal

test-slow: .venv/has-dev
	$(BIN)/pytest --numprocesses auto -m slow

lint: .venv/has-dev $(STUBS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --config-file firmware/mypy.ini

train: .venv/has-train
	$(BIN)/python -m tools.training

bench: .venv/has-bench
	$(BIN)/python -m tools.pico_image
	$(BIN)/python -m tools.benchmarks.speed

power: .venv/has-bench
	$(BIN)/python -m tools.benchmarks.power --picture docs/power.png $(WITH_DATA)

signals: .venv/has-bench
	$(BIN)/python -m tools.benchmarks.signal_power --picture docs/signals.png $(WITH_DATA)

subsets: .venv/has-bench
	$(BIN)/python -m tools.benchmarks.subsets $(WITH_DATA)

error-rates: .venv/has-bench
	$(BIN)/python -m tools.benchmarks.error_rates $(WITH_DATA)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(PROJECT)$(if $(filter core,$*),,'[$*]')
	touch $@

# Kept out of the environment, where they would stand in for CPython's own modules.
$(STUBS): | $(BIN)/python
	$(BIN)/python -m pip install --quiet --target $@ 'micropython-rp2-stubs==1.29.0.post1' \
		'micropython-stdlib-stubs==1.29.0.post2'
