PYTHON ?= python3
BIN := .venv/bin
KERNELS := $(wildcard kernels/*.pyx kernels/*.pxd)

.PHONY: build demo test lint clean

build: .venv/installed
	@$(MAKE) --silent .venv/built

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/built

# Installing compiles the kernels too; this rule recompiles those edited since.
.venv/built: setup.py $(KERNELS)
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

demo: build
	$(BIN)/synth evolve examples/wine.csv --time 5s --out demo-run --force

test: build
	$(BIN)/python -m pytest -q

lint: build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(CURDIR)/$(BIN):$$PATH" cython-lint $(KERNELS)
	$(BIN)/mypy
	$(BIN)/mypy --package synth.kernels
	$(BIN)/lint-imports

clean:
	rm -rf .venv build demo-run *.egg-info kernels/*.so
