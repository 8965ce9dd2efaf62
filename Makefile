# Shortcuts over the presets in CMakePresets.json. Each target first installs the Debian packages it lacks.
#   make test PRESET=sanitize    another test preset
#   make test-all                every compiler, sanitizer and processor (docs/platforms.md)
#   make soak SOAK_MINUTES=30    random programs, for that long (tests/model/README.md)
#   make fuzz FUZZ_SECONDS=600   each parser for that long; FUZZERS=gclog chooses
#   make bench BENCH_ARGS=--help

PRESET := test
SOAK_MINUTES := 5
FUZZ_SECONDS := 60
FUZZERS := $(patsubst tests/fuzz/%_fuzzer.cpp,%,$(wildcard tests/fuzz/*_fuzzer.cpp))
JOBS := $(shell nproc)

build_packages := g++ cmake ninja-build libcli11-dev libfmt-dev nlohmann-json3-dev zlib1g-dev
test_packages := $(build_packages) libgtest-dev libgmock-dev pkgconf git file dpkg-dev python3 default-jdk-headless \
                 visualvm gdb spin libjemalloc2 libmimalloc-dev
peer_packages := libgc-dev libmimalloc-dev default-jdk-headless python3
lint_packages := clang-19 clang-format-19 clang-tidy-19 flake8 mypy shellcheck eslint

test_presets := test wide debug lto sanitize sanitize-program tsan tsan-program aarch64 \
  clang-14 clang-19 clang-19-debug clang-19-lto clang-19-sanitize clang-19-tsan
packages_for_test := chromium chromium-driver firefox-esr python3-selenium
packages_for_aarch64 := g++-aarch64-linux-gnu qemu-user googletest
packages_for_clang-14 := clang-14
packages_for_clang-19 := clang-19
packages_for_clang-19-debug := clang-19
packages_for_clang-19-lto := clang-19 llvm-19
packages_for_clang-19-sanitize := clang-19 llvm-19 libclang-rt-19-dev
packages_for_clang-19-tsan := clang-19 llvm-19 libclang-rt-19-dev

define build
cmake --preset $(1) $(CMAKE_ARGS)
cmake --build --preset $(1) --parallel $(JOBS)
endef

.PHONY: demo test test-all soak teeth fuzz bench lint

demo:
	@scripts/require-packages $(build_packages)
	$(call build,demo)
	build/demo/examples/tenure-demo
	build/demo/examples/tenure-demo-moving
	@printf '\n== A leak, found by LeakWatcher and then in a heap dump\n\n'
	build/demo/examples/example-leaked_screen build/demo/leaked_screen.hprof
	build/demo/tool/tenure leaks build/demo/leaked_screen.hprof
	@printf '\nexamples/ has a short program for each of these lessons, and more.\n'

test:
	@scripts/require-packages $(test_packages) $(packages_for_$(PRESET))
	$(call build,$(PRESET))
	ctest --preset $(PRESET) --parallel $(JOBS)

test-all:
	set -e; for preset in $(test_presets); do $(MAKE) test PRESET=$$preset; done

soak:
	@scripts/require-packages $(test_packages)
	$(call build,$(PRESET)) --target model-test moving-model-test
	printf '%s\n' model-test moving-model-test | \
	  xargs -P 2 -I {} env build/$(PRESET)/tests/{} $(SOAK_ARGS) soak $(SOAK_MINUTES)

teeth:
	@scripts/require-packages $(test_packages)
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) python3 tests/model/plant_bugs.py $(CMAKE_ARGS)

fuzz:
	@scripts/require-packages $(build_packages) clang-19 libclang-rt-19-dev
	$(call build,fuzz)
	scripts/fuzz build/fuzz $(FUZZ_SECONDS) $(FUZZERS)

bench:
	@scripts/require-packages $(build_packages) $(peer_packages)
	$(call build,bench)
	python3 bench/run.py --build build/bench $(BENCH_ARGS)

lint:
	@scripts/require-packages $(test_packages) $(peer_packages) $(lint_packages)
	cmake --preset lint
	scripts/lint build/lint $(JOBS)
