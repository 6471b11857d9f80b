PYTHON ?= python3
BIN := .venv/bin
# Where bytecode is not written, each of the many processes that the tests start would compile synth again. In each,
# OpenBLAS's idle threads would spin on the cores that the other tests need.
PYTEST := PYTHONDONTWRITEBYTECODE= OPENBLAS_THREAD_TIMEOUT=4 $(BIN)/python -m pytest -q
KERNELS := $(wildcard kernels/*/*.pyx kernels/*/*.pxd)

.PHONY: build demo test thorough sanitize lint clean

build: .venv/built .venv/installed

.venv/build-tools: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['build-system']['requires'])" \
		| xargs $(BIN)/python -m pip install --quiet
	touch $@

# This comes before installing, since pip would hide its progress. pip then finds the kernels up to date.
.venv/built: setup.py $(KERNELS) | .venv/build-tools
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

.venv/installed: pyproject.toml | .venv/built
	@echo "Installing the dependencies."
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: build
	$(BIN)/synth evolve examples/wine.csv --time 5s --out demo-run --force

test: build
	$(PYTEST) --numprocesses auto --maxprocesses 4 --dist loadfile

# The tests of which `make test` runs a smaller version: see tests/thorough.py.
thorough: build
	SYNTH_THOROUGH=1 $(PYTEST) --numprocesses auto --maxprocesses 4 -m "thorough or crossed"

# The tests that drive the kernels, on a build with bounds checks and GCC's sanitizers, in build/sanitize. Python has
# no sanitizer of its own, so the runtime is preloaded, with the C++ library whose exceptions it must intercept.
# A failed bounds check in a `noexcept` function is only a warning to pytest.
SANITIZED_TESTS ?= tests/kernels tests/families tests/steps tests/estimators/test_damaged_models.py \
	tests/extensions/test_measures.py --ignore tests/families/wrappers -k "not plain_lark and not later_batch"
SANITIZED = env -u SYNTH_DATA SYNTH_THOROUGH=1 PYTHONPATH=build/sanitize/lib \
	LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so.6)" \
	ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 $(BIN)/python

sanitize: .venv/installed
	SYNTH_SANITIZE=1 $(BIN)/python setup.py --quiet build_ext --build-lib build/sanitize/lib --build-temp build/sanitize/temp
	$(SANITIZED) -c "import synth.kernels.tree.growth as kernel; assert 'build/sanitize' in kernel.__file__, kernel"
	$(SANITIZED) -m pytest -q --numprocesses auto --maxprocesses 4 --capture=sys \
		-W error::pytest.PytestUnraisableExceptionWarning $(SANITIZED_TESTS)

lint: build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(CURDIR)/$(BIN):$$PATH" cython-lint $(KERNELS)
	$(BIN)/mypy
	$(BIN)/mypy --package synth.kernels
	$(BIN)/lint-imports
	$(BIN)/python .ci/kernel_imports.py

clean:
	rm -rf .venv build demo-run *.egg-info kernels/*.so kernels/*/*.so
