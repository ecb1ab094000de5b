# Each target first installs what it needs into .venv/.
PYTHON ?= python3
# Empty it (make run EXTRAS=) to leave out torch, for hosted models alone.
EXTRAS ?= local

export PATH := $(CURDIR)/.venv/bin:$(PATH)
PIP := .venv/bin/python -m pip install --quiet --constraint constraints.txt
INSTALLED := .venv/.installed-$(EXTRAS)

.PHONY: run study install test test-slow test-all lint benchmark

# With --keep-going, one broken model leaves the others' work done.
run: $(INSTALLED)
	@.venv/bin/selfsight check
	.venv/bin/dvc repro --keep-going $(EXPERIMENT)
	$(if $(EXPERIMENT),.venv/bin/selfsight stage warehouse && .venv/bin/selfsight report $(EXPERIMENT))
	@.venv/bin/selfsight show $(EXPERIMENT)

# One of studies/*.yaml, as a study of its own in runs/. Run it again to resume.
STUDIED = $(filter $(notdir $(wildcard stages/*)),$(shell sed -n 's/^\([a-z_]*\):.*/\1/p' studies/$(NAME).yaml 2>/dev/null))
study: $(INSTALLED)
	@test -f "studies/$(NAME).yaml" || { echo "Give NAME, one of: $(basename $(notdir $(wildcard studies/*.yaml)))"; exit 1; }
	.venv/bin/selfsight init runs/$(NAME) $(if $(wildcard runs/$(NAME)/engine.lock),--upgrade,--empty)
	cd runs/$(NAME) && selfsight preset ../../studies/$(NAME).yaml && dvc repro $(STUDIED) && selfsight report $(STUDIED)

install: $(INSTALLED)

# Each of the two test processes has one core.
test test-slow: export OMP_NUM_THREADS = 1

test: .venv/.installed-local,dev
	.venv/bin/pytest --numprocesses 2 --dist loadfile -m "not slow"

test-slow: .venv/.installed-local,dev
	.venv/bin/pytest --numprocesses 2 --dist loadfile -m slow

test-all: test test-slow

lint: .venv/.installed-local,dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

benchmark: .venv/.installed-local,dev
	.venv/bin/python -m benchmarks $(ONLY)

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/.installed-%: pyproject.toml constraints.txt | .venv/bin/python
	@echo "Installing into .venv/, which takes a few minutes the first time."
	$(PIP) --editable ".[$*]"
	@touch $@

.venv/.installed-: pyproject.toml constraints.txt | .venv/bin/python
	$(PIP) --editable .
	@touch $@
