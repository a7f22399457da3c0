# Each target installs what it needs. CONTRIBUTING.md describes them.
PYTHON ?= python3
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
VENV := $(CURDIR)/.venv
CONFIGURE := cmake -G Ninja --log-level=WARNING -DSAMEBITS_FORMATS=ON
IN_TREE := PYTHONPATH=$(CURDIR)/build/python
# Where this is set, every process of the tests would compile PyTorch's sources again.
unexport PYTHONDONTWRITEBYTECODE

# The C tests run again in each of these builds.
flags_clang := -DCMAKE_C_COMPILER=clang
flags_asan := -DCMAKE_C_COMPILER=clang -DSAMEBITS_SANITIZE=address,undefined
flags_tsan := -DCMAKE_C_COMPILER=clang -DSAMEBITS_SANITIZE=thread
flags_aarch64 := --toolchain cmake/toolchains/aarch64-linux-gnu.cmake -DSAMEBITS_FORMATS=OFF

# Short of `make test-all`, these builds run only the tests that they are most likely to fail.
ifndef SAMEBITS_TEST_ALL
only_clang := conformance conversions modes functions
only_tsan := autograd concurrency conformance context pool attention_sweep conv_sweep index_sweep \
    norm_sweep reduce_sweep fused_sweep llm_sweep onnx
only_cli := -k "not every_path"
endif

# The Python tests that run again on an OpenCL device.
ON_DEVICE = $(wildcard $(patsubst %,tests/python/test_py_%.py,tensor matmul fixed rl_bits rl_values \
    rl_groups layers functions reduce order softmax norm attention conv index graph* random optim))

.PHONY: all run install php install-php php-arginfo php-example develop test test-c test-cli-asan \
    test-python test-docs test-php test-gpu test-gpu-host test-builds cross test-bare test-all \
    fuzz lint format bench gpu-report dist clean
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

php: packages-build packages-php
	$(CONFIGURE) -B build -DSAMEBITS_PHP=ON
	cmake --build build --target samebits_php

install-php: php
	install -m 644 build/php/samebits.so "$(DESTDIR)$$(php-config --extension-dir)"

php-arginfo: packages-php packages-php-test
	tools/php-arginfo.sh >build/arginfo.h && mv build/arginfo.h bindings/php/samebits_arginfo.h

PORT ?= 8080
php-example: php packages-php-web $(VENV)/has-hub
	examples/php-search/serve.sh build/php/samebits.so "$$($(VENV)/bin/hf download --quiet \
	    Xenova/all-MiniLM-L6-v2 --include tokenizer.json --include onnx/model.onnx)" $(PORT)

packages-%:
	@tools/install-packages.sh $*

# .venv/has-NAME stands for the requirements of pyproject.toml's extra NAME.
$(VENV)/has-%: pyproject.toml | packages-python
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python tools/requirements.py $* >$@.txt
	$(VENV)/bin/pip install --quiet --no-compile --requirement $@.txt
	mv $@.txt $@

# Everything in one build: the library, the program, the bindings, tests and yardsticks.
develop: packages-build packages-test packages-php $(VENV)/has-test
	$(CONFIGURE) -B build -DSAMEBITS_WERROR=ON -DSAMEBITS_TESTS=ON -DSAMEBITS_BENCH=ON \
	    -DSAMEBITS_PHP=ON -DSAMEBITS_PYTHON=ON -DPython_EXECUTABLE=$(VENV)/bin/python
	cmake --build build

# Most of these keep only one core busy, so two lists of them run side by side. test-c has made
# `develop`, which two makes must not configure at once: -o takes it as made.
test: test-c packages-php-web packages-php-test
	$(MAKE) -o develop test-gpu test-php test-docs & first=$$!; \
	    $(MAKE) -o develop test-python test-cli-asan; second=$$?; wait $$first && exit $$second

# The library as others build it: clang, ThreadSanitizer, AArch64's gcc, pip, phpize, GPU compilers.
test-builds: develop packages-php-test test-c-clang test-c-tsan test-c-aarch64 test-gpu-host
	$(IN_TREE) $(VENV)/bin/pytest -q -m builds
	$(PHPUNIT) --group builds
	$(MAKE) gpu-report SMALL=1 PYTHON=$(VENV)/bin/python

test-c: develop
	ctest --test-dir build --output-on-failure -j $(JOBS)

build-%: packages-build packages-test
	$(CONFIGURE) -B build/$* -DSAMEBITS_WERROR=ON -DSAMEBITS_TESTS=ON $(flags_$*)
	cmake --build build/$* $(if $(only_$*),--target $(only_$*:%=test_%))

test-c-%: build-%
	ctest --test-dir build/$* --output-on-failure -j $(JOBS) \
	    $(if $(only_$*),-R "^($$(echo $(only_$*) | tr ' ' '|'))$$")

test-cli-asan: $(VENV)/has-test test-c-asan
	SAMEBITS_PROGRAM=$(CURDIR)/build/asan/samebits $(VENV)/bin/pytest -q tests/cli $(only_cli)

test-python: develop
	$(IN_TREE) $(VENV)/bin/pytest -q -m "not builds" tests/python tests/cli

# Every snippet of the manual, and every limit that it states.
test-docs: develop packages-php-web
	$(IN_TREE) $(VENV)/bin/pytest -q -m "not builds and not device" tests/docs
	$(IN_TREE) $(VENV)/bin/pytest -q tests/limits

PHPUNIT = php -d extension=$(CURDIR)/build/php/samebits.so "$$(command -v phpunit)" -c tests/php
test-php: develop packages-php-web packages-php-test
	$(PHPUNIT) --exclude-group device,builds

# The GPU back end, on PoCL and Oclgrind. PoCL would otherwise compile each kernel a second time,
# for its group size.
test-gpu test-builds test-gpu-host: export SAMEBITS_CACHE = $(CURDIR)/build/cache/samebits
test-gpu test-builds test-gpu-host: export POCL_CACHE_DIR = $(CURDIR)/build/cache/pocl
test-gpu test-builds test-gpu-host: export POCL_WORK_GROUP_SPECIALIZATION = 0
test-gpu: develop packages-php-test
	build/samebits verify --device opencl
	SAMEBITS_TEST_DEVICE=opencl ctest --test-dir build --output-on-failure -j $(JOBS) -R sweep
	$(IN_TREE) $(VENV)/bin/pytest -q -m "not builds" tests/gpu
	$(IN_TREE) SAMEBITS_DEVICE=opencl $(VENV)/bin/pytest -q $(ON_DEVICE)
	$(IN_TREE) $(VENV)/bin/pytest -q -m device tests/docs
	$(PHPUNIT) --group device

# The host's side of it under ASan. PoCL never frees what its compiler allocates.
test-gpu-host: build-asan
	ASAN_OPTIONS=detect_leaks=0 build/asan/samebits verify --device opencl

# ARGS="--quick s390x wasi" leaves out the large cases, and picks targets.
cross: packages-build packages-cross
	tests/cross/run.sh $(ARGS)

test-bare: packages-bare
	tests/bare/run.sh

test-all:
	SAMEBITS_TEST_ALL=1 $(MAKE) test test-builds

# ARGS is the seconds for each reader, and then any readers: ARGS="60 onnx csv".
fuzz: packages-build packages-test $(VENV)/has-test
	$(CONFIGURE) -B build/fuzz -DSAMEBITS_WERROR=ON -DSAMEBITS_FUZZ=ON $(flags_asan)
	cmake --build build/fuzz --target fuzzer
	PYTHON=$(VENV)/bin/python tests/fuzz/run.sh $(ARGS)

C_FILES = $(shell git ls-files '*.c' '*.h' '*.cl' ':!*_arginfo.h')
# The analyser's default budget for a function is mostly spent on the kernels' unrolled loops.
TIDY_FLAGS = -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=30000
TIDY = xargs -n 1 -P $(JOBS) clang-tidy -p build --quiet $(TIDY_FLAGS:%=--extra-arg=%)
# The tests in tests/gpu compile their own C.
STAND_IN_FLAGS = -UNDEBUG -DMAJOR=13 \
    -isystem$(wildcard $(VENV)/lib/python3*/site-packages/nvidia/cu13/include)

lint: packages-lint develop $(VENV)/has-lint
	@clang-format --dry-run --Werror $(C_FILES)
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy --strict
	phpcs -n --standard=PSR12 $$(git ls-files '*.php' ':!*.stub.php')
	shellcheck --severity=warning --exclude=SC2046 .ci/run $$(git ls-files '*.sh')
	actionlint=$$(tools/conda-program.sh actionlint actionlint) && "$$actionlint"
	git ls-files '*.c' ':!tests/gpu' | $(TIDY)
	git ls-files 'tests/gpu/*.c' | $(TIDY) $(STAND_IN_FLAGS:%=--extra-arg=%)

format: packages-lint $(VENV)/has-lint
	@clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format

# llama.cpp is a peer for text generation. If it can't be had, that suite says so.
bench: develop $(VENV)/has-bench packages-php-web
	$(IN_TREE) SAMEBITS_YARDSTICKS=$(CURDIR)/build/bench/libyardsticks.so \
	    SAMEBITS_LLAMA_BENCH="$$(tools/conda-program.sh llama-bench 'llama.cpp=*=cpu*')" \
	    $(VENV)/bin/python -m bench $(ARGS)

# It installs nothing. DEVICE=cuda:1 chooses the device, and SMALL=1 only tries the report itself.
gpu-report:
	cmake --log-level=WARNING -B build/gpu-report -DSAMEBITS_FORMATS=OFF -DSAMEBITS_PYTHON=ON \
	    -DPython_EXECUTABLE="$$($(PYTHON) -c 'import sys, numpy, torch; print(sys.executable)')"
	cmake --build build/gpu-report --target samebits_python --parallel $(JOBS)
	PYTHONPATH="$(CURDIR)/build/gpu-report/python" $(PYTHON) -m bench.gpu_report \
	    $(if $(DEVICE),--device $(DEVICE)) $(if $(SMALL),--small)

dist: packages-build $(VENV)/has-dist
	SAMEBITS_FORMATS=ON $(VENV)/bin/python -m build

clean:
	rm -rf build dist
