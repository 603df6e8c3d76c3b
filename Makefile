# `make demo`, `make test` and `make bench` each install what they lack; see scripts/setup.sh.

TARGET := $(or $(CARGO_TARGET_DIR),target)
PYTHON := .venv/bin/python
FRAMEWORKS := .venv-frameworks/bin/python
CASES := $(PYTHON) tests/cases/run.py
POCL ?= $(HOME)/pocl
CCCL := $(CURDIR)/.cccl/include

# Tests leave the user's cache and data folders alone, and share builds through their own. Those are
# outside the checkout, which offramp would not trust if another user owned it or could write it.
export TEST_HOME := $(abspath $(or $(TMPDIR),/tmp))/offramp-test-$(firstword $(shell (id -u; pwd) | cksum))
TEST_ENV = XDG_CACHE_HOME="$(TEST_HOME)/cache" XDG_DATA_HOME="$(TEST_HOME)/data" \
	OFFRAMP="$(TARGET)/debug/offramp" OFFRAMP_DEVICE=cpu OFFRAMP_NO_FALLBACK=1 OFFRAMP_CCCL="$(CCCL)"
# The NVIDIA back end, with a stand-in for the driver that keeps a real one's rules. No
# device is named, so that a case sees all the GPUs that it asks for.
STAND_IN = $(TEST_ENV) OFFRAMP_DEVICE= OFFRAMP_NVIDIA_DRIVER="$(TEST_HOME)/driver/libofframp.so.strict" \
	OFFRAMP_NVIDIA_LIBRARIES="$(TEST_HOME)/driver"

# Every kernel case must also pass with each of these.
MODERN_SETTINGS := OFFRAMP_FORM=one-lane OFFRAMP_WORKERS=1 OFFRAMP_CHECK=1
SETTINGS := $(MODERN_SETTINGS)
ifeq ($(shell uname -m),x86_64)
SETTINGS += OFFRAMP_CPU=x86-64-v3 OFFRAMP_CPU=x86-64
endif

.PHONY: demo release test test-build test-rust test-cases test-nvidia test-amd test-frameworks test-gpu
.PHONY: fuzz dist wheel test-wheel test-install test-dist gpu-kit test-gpu-kit
.PHONY: lint bench bench-more bench-overheads bench-check bench-host-calls bench-modules
.PHONY: bench-sparse bench-loops bench-tuned bench-compile bench-growth bench-modern bench-wavefronts bench-libraries bench-python
.NOTPARALLEL:

demo: release
	"$(TARGET)/release/offramp" run examples/ray_tracer.cu

release:
	@scripts/setup.sh build
	cargo build --locked --release --package offramp-cli

test: test-rust test-cases test-nvidia test-amd test-frameworks test-install

# One build serves all the tests: this also makes the `offramp` that runs the cases.
test-build:
	@scripts/setup.sh test
	@rm -rf "$(TEST_HOME)" "$(TARGET)/tmp/cli" && mkdir -m 700 "$(TEST_HOME)"
	cargo test --locked --workspace --no-run

test-rust: test-build
	@$(TEST_ENV) cargo test --locked --workspace --no-fail-fast

test-cases: test-build
	@echo "every case, and ptxas on what it loads"; $(TEST_ENV) $(PYTHON) tests/cases/ptxas.py tests/cases
	@for setting in $(SETTINGS); do \
		echo "kernel cases with $$setting"; \
		env "$$setting" $(TEST_ENV) $(CASES) tests/cases/kernels tests/cases/hip/*.hip || exit; \
	done
	@echo "kernel cases built for a debugger"; NVCC_APPEND_FLAGS=-G $(TEST_ENV) $(CASES) tests/cases/kernels
	@for setting in $(filter OFFRAMP_CPU=%,$(SETTINGS)); do \
		echo "matrix cases with $$setting"; \
		env "$$setting" $(TEST_ENV) $(CASES) tests/cases/modern/*mma* || exit; \
	done
	@for setting in $(MODERN_SETTINGS); do \
		echo "modern cases with $$setting"; \
		env "$$setting" $(TEST_ENV) $(CASES) tests/cases/modern || exit; \
	done
	@echo "with Debian's Thrust and CUB"; $(TEST_ENV) OFFRAMP_CCCL=/usr/include $(CASES) \
		$(addprefix tests/cases/modern/,cub_block_and_device.cu thrust_algorithms.cu async_copy_stages.cu)
	@echo "and its CUB checked"; OFFRAMP_CHECK=1 $(TEST_ENV) OFFRAMP_CCCL=/usr/include $(CASES) \
		tests/cases/modern/cub_block_and_device.cu
	@echo "device cases without what a CPU or Linux may lack"; \
		OFFRAMP_INTERNAL_WITHOUT=all $(TEST_ENV) $(CASES) tests/cases/cpu tests/cases/checks
	@echo "stream cases with one worker"; OFFRAMP_WORKERS=1 $(TEST_ENV) $(CASES) tests/cases/streams
	@echo "host-call cases with one port"; OFFRAMP_PORTS=1 $(TEST_ENV) $(CASES) tests/cases/hostcalls
	@echo "and on one core"; core=$$(taskset -pc $$$$ | sed 's/.*: //; s/[-,].*//'); \
		OFFRAMP_PORTS=1 $(TEST_ENV) taskset -c "$$core" $(CASES) tests/cases/hostcalls && \
		echo "and with many workers on it" && \
		OFFRAMP_WORKERS=8 $(TEST_ENV) taskset -c "$$core" $(CASES) tests/cases/hostcalls

# For each generator. FUZZ_SEEDS=A..B runs those seeds instead.
SECONDS ?= 300
fuzz: test-build
	@FUZZ_SECONDS=$(SECONDS) $(TEST_ENV) cargo test --locked --workspace --no-fail-fast \
		--test random_kernels --test random_nests -- --nocapture

test-nvidia: test-build
	@$(TEST_ENV) scripts/strict-driver.sh "$(TARGET)/debug/offramp" "$(TEST_HOME)/driver" >/dev/null
	@echo "every case through the NVIDIA back end"; $(STAND_IN) $(CASES) tests/cases
	@echo "and those that call the host, with launches that block"; \
		STRICT_DRIVER=blocking $(STAND_IN) $(CASES) tests/cases/hostcalls tests/cases/card/nvidia_prints_*
	@$(STAND_IN) SPARSE_SEEDS=0..1 cargo test --locked --workspace --test api sparse::random

# Needs a card. For AMD's, or a second one, pass GPU=amd or GPU=nvidia:1.
GPU ?= nvidia
test-gpu: export OFFRAMP_DEVICE = $(GPU)
test-gpu: export OFFRAMP_NO_FALLBACK = 1
test-gpu: export OFFRAMP = $(abspath $(TARGET))/release/offramp
test-gpu: release
	@"$$OFFRAMP" devices && "$$OFFRAMP" exec -- true
	@scripts/setup.sh test
	python3 tests/cases/run.py tests/cases
	python3 bench/compare.py --engines offramp,native
	"$$OFFRAMP" run -O2 bench/host_calls/host_calls.cu

# For a machine that has a card, and nothing else but Python.
gpu-kit: release
	@scripts/setup.sh test
	python3 tests/gpu_kit/pack.py "$(TARGET)/release/offramp" "$(TARGET)/dist/gpu-kit.tar.gz"

test-gpu-kit: gpu-kit
	tests/gpu_kit/try.sh "$(TARGET)/dist/gpu-kit.tar.gz" "$(TARGET)/release/offramp"

test-amd: test-build
	@echo "every kernel case built for AMD"; $(TEST_ENV) $(PYTHON) tests/cases/amd.py tests/cases/kernels
	@echo "HIP built for AMD"; $(TEST_ENV) $(PYTHON) tests/cases/amd.py tests/cases/hip/wave*.hip
	@echo "matrices and textures built for AMD"; $(TEST_ENV) $(PYTHON) tests/cases/amd.py \
		$(addprefix tests/cases/modern/,wmma_half_gemm.cu mma_sync_ldmatrix.cu texture_modes_and_filtering.cu)
	@echo "sparse fields built for AMD"; $(TEST_ENV) $(PYTHON) tests/cases/amd.py \
		$(addprefix tests/cases/sparse/,errors.cu fields.cu tasks.cu) crates/offramp-runtime/src/sparse/kernels.cu

test-frameworks: test-build
	@scripts/setup.sh frameworks
	@for tests in tests/frameworks/test_*.py; do \
		echo "$$tests"; \
		$(TEST_ENV) "$(TARGET)/debug/offramp" exec -- $(FRAMEWORKS) -m unittest "$$tests" || exit; \
	done
	@$(TEST_ENV) "$(TARGET)/debug/offramp" exec -- cargo test --locked \
		--manifest-path tests/frameworks/cudarc/Cargo.toml --target-dir "$(TARGET)/cudarc"

test-install:
	@scripts/setup.sh build
	scripts/try-install.sh --unoptimised cargo

test-dist: dist
	scripts/try-install.sh cargo crate packages pip "$(TARGET)"/dist/offramp_*.deb

# $(call pack,PROFILE,FOLDER)
pack = rm -f "$(2)"/offramp-*.whl && $(PYTHON) -m pip wheel --quiet --no-deps --wheel-dir "$(2)" \
	--config-settings command="$(abspath $(TARGET))/$(1)/offramp" .

wheel: release
	@scripts/setup.sh wheel
	$(call pack,release,$(TARGET)/dist)

# It downloads PyTorch, so `make test` leaves it out.
test-wheel: test-build
	$(call pack,debug,$(TARGET)/debug)
	scripts/try-install.sh "$(TARGET)"/debug/offramp-*.whl

dist: release
	python3 scripts/debian_package.py "$(TARGET)/release/offramp" "$(TARGET)/dist"

lint:
	@scripts/setup.sh test
	cargo fmt --check
	cargo fmt --check --manifest-path tests/frameworks/cudarc/Cargo.toml
	cargo clippy --locked --all-targets -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

# Pass compare.py's options as ARGS="--only saxpy".
bench bench-more bench-tuned bench-overheads bench-host-calls bench-modules bench-loops: export OFFRAMP_DEVICE ?= cpu
bench-compile bench-growth bench-modern bench-wavefronts bench-libraries bench-python: export OFFRAMP_DEVICE = cpu
bench: export INTEL_OPENCL ?= $(CURDIR)/.venv-intel/lib
bench: export OCL_ICD_VENDORS ?= $(POCL)/etc/OpenCL/vendors
bench: release
	@POCL="$(POCL)" scripts/setup.sh bench
	@scripts/setup.sh intel
	OFFRAMP="$$(realpath "$(TARGET)/release/offramp")" python3 bench/compare.py $(ARGS)

bench-more bench-tuned: bench-%: release
	@POCL="$(POCL)" scripts/setup.sh bench
	OFFRAMP="$$(realpath "$(TARGET)/release/offramp")" python3 bench/compare.py \
		--suite bench/$* --engines offramp,native $(ARGS)

bench-compile: release
	OFFRAMP="$$(realpath "$(TARGET)/release/offramp")" python3 bench/compile-time/first_results.py

bench-growth: release
	OFFRAMP="$$(realpath "$(TARGET)/release/offramp")" python3 tests/cases/run.py bench/growth

bench-check: release
	@scripts/setup.sh test
	OFFRAMP="$$(realpath "$(TARGET)/release/offramp")" python3 bench/check.py $(ARGS)

bench-wavefronts: release
	@scripts/setup.sh test
	OFFRAMP="$$(realpath "$(TARGET)/release/offramp")" python3 bench/wavefronts.py $(ARGS)

bench-overheads: release
	@POCL="$(POCL)" scripts/setup.sh bench
	OFFRAMP="$$(realpath "$(TARGET)/release/offramp")" python3 bench/overheads.py

bench-host-calls: release
	"$(TARGET)/release/offramp" run -O2 bench/host_calls/host_calls.cu

bench-modern: release
	@scripts/setup.sh test
	@echo "| Work | Baseline | offramp, ms | Baseline, ms | Ratio |"; echo "|---|---|--:|--:|--:|"
	@for program in tensor_cores thrust; do \
		OFFRAMP_CCCL="$(CCCL)" "$(TARGET)/release/offramp" run -O3 -arch=sm_80 \
			-Xcompiler -fopenmp,-march=native bench/modern/$$program.cu || exit; \
	done

# OpenBLAS takes a CPU that is newer than itself for an old one, so it is told which kernels to use.
bench-libraries: export OPENBLAS_CORETYPE ?= $(shell grep -qw avx512f /proc/cpuinfo && echo SkylakeX || echo Haswell)
bench-libraries: release
	@scripts/setup.sh libraries
	"$(TARGET)/release/offramp" run -O2 -std=c++17 bench/libraries/libraries.cu -lcublas -lcufft \
		-lopenblas -lfftw3f_threads -lfftw3_threads -lfftw3f -lfftw3

bench-modules: release
	@scripts/setup.sh frameworks
	"$(TARGET)/release/offramp" exec -- $(FRAMEWORKS) bench/modules/measure.py

bench-sparse: release
	@scripts/setup.sh frameworks
	OFFRAMP="$(TARGET)/release/offramp" $(FRAMEWORKS) bench/sparse/against_taichi.py $(ARGS)

bench-loops: release
	@scripts/setup.sh test
	OFFRAMP="$(TARGET)/release/offramp" python3 bench/loops/against_polly.py $(ARGS)
	OFFRAMP="$(TARGET)/release/offramp" python3 bench/loops/programs.py $(ARGS)

bench-python: release
	@scripts/setup.sh python
	"$(TARGET)/release/offramp" exec -- .venv-python/bin/python bench/python/transformer.py $(ARGS)
