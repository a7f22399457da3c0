# Each target installs what it needs. CONTRIBUTING.md describes them.
PYTHON ?= python3
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
VENV := $(CURDIR)/.venv
CONFIGURE := cmake -G Ninja --log-level=WARNING -DSAMEBITS_FORMATS=ON
IN_TREE := PYTHONPATH=$(CURDIR)/build/python

# The C tests run again in each of these builds.
VARIANTS := clang asan tsan aarch64
flags_clang := -DCMAKE_C_COMPILER=clang
flags_asan := -DCMAKE_C_COMPILER=clang -DSAMEBITS_SANITIZE=address,undefined
flags_tsan := -DCMAKE_C_COMPILER=clang -DSAMEBITS_SANITIZE=thread
flags_aarch64 := --toolchain cmake/toolchains/aarch64-linux-gnu.cmake -DSAMEBITS_FORMATS=OFF

.PHONY: all run install develop test test-c test-python test-all lint format bench dist clean
.NOTPARALLEL:

all: packages-build
	$(CONFIGURE) -B build
	cmake --build build

run: all
	build/samebits matmul examples/a.csv examples/b.csv -o build/c.csv
	@cat build/c.csv
	build/samebits verify

install: all
	cmake --install build --prefix $(PREFIX)

packages-%:
	@tools/install-packages.sh $*

# .venv/has-NAME stands for the requirements of pyproject.toml's extra NAME.
$(VENV)/has-%: pyproject.toml | packages-python
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python tools/requirements.py $* >$@.txt
	$(VENV)/bin/pip install --quiet --no-compile --requirement $@.txt
	mv $@.txt $@

# Everything in one build: the library, the program, the Python package, tests and yardsticks.
develop: packages-build packages-test $(VENV)/has-test
	$(CONFIGURE) -B build -DSAMEBITS_WERROR=ON -DSAMEBITS_TESTS=ON -DSAMEBITS_BENCH=ON \
	    -DSAMEBITS_PYTHON=ON -DPython_EXECUTABLE=$(VENV)/bin/python
	cmake --build build

test: test-c $(VARIANTS:%=test-c-%) test-python

test-c: develop
	ctest --test-dir build --output-on-failure -j $(JOBS)

test-c-%: packages-build packages-test
	$(CONFIGURE) -B build/$* -DSAMEBITS_WERROR=ON -DSAMEBITS_TESTS=ON $(flags_$*)
	cmake --build build/$*
	ctest --test-dir build/$* --output-on-failure -j $(JOBS)

test-python: develop test-c-asan
	SAMEBITS_PROGRAM=$(CURDIR)/build/asan/samebits $(VENV)/bin/pytest -q tests/cli
	$(IN_TREE) $(VENV)/bin/pytest -q

test-all:
	SAMEBITS_TEST_ALL=1 $(MAKE) test

C_FILES = $(shell git ls-files '*.c' '*.h')
# The analyser's default budget for a function is mostly spent on the kernels' unrolled loops.
TIDY_FLAGS = -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=30000

lint: packages-lint develop $(VENV)/has-lint
	@clang-format --dry-run --Werror $(C_FILES)
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy --strict
	git ls-files '*.c' | xargs -n 1 -P $(JOBS) clang-tidy -p build --quiet \
	    $(TIDY_FLAGS:%=--extra-arg=%)

format: packages-lint $(VENV)/has-lint
	@clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format

bench: develop $(VENV)/has-bench
	$(IN_TREE) SAMEBITS_YARDSTICKS=$(CURDIR)/build/bench/libyardsticks.so \
	    $(VENV)/bin/python -m bench $(ARGS)

dist: packages-build $(VENV)/has-dist
	SAMEBITS_FORMATS=ON $(VENV)/bin/python -m build

clean:
	rm -rf build dist
