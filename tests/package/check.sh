#!/usr/bin/env bash
# Builds and runs C and C++ programs of each package outside the checkout, getting Tenure in one of the ways that users do.
# Usage: CC=compiler CXX=compiler CMAKE=cmake check.sh find_package|pkg_config|cpack|fetch_content BUILD_DIR LIBDIR
set -euo pipefail

method=$1 build=$2 libdir=$3
checkout=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$checkout/tests/package" project

fail() {
  echo "$*" >&2
  exit 1
}

# run_programs C_DIRECTORY CXX_DIRECTORY
run_programs() {
  "$1/consumer-c"
  "$1/consumer-c-moving"
  "$2/consumer-cxx"
  "$2/c-interface"
  [[ $("$2/moving") == moves ]] || fail "The moving program failed, or its objects did not move."
  [[ $("$2/mixed") == stays ]] || fail "The mixed program failed, or its objects moved."
}

# flags_for FILE: the code-generation flags and Tenure's macros with which CMake compiles it, one to a line.
flags_for() {
  grep "\"command\":.*/project/$1\"" out/compile_commands.json | grep -oE ' -(f|m|DTENURE_(VISIBLE|MOVING))[^ ]*' || true
}

# with_cmake OPTION...: first as a project that knows only C, then with C++ too.
with_cmake() {
  for with_cxx in OFF ON; do
    CFLAGS='' CXXFLAGS='' "$CMAKE" -S project -B out -DWITH_CXX=$with_cxx -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
    "$CMAKE" --build out --parallel "$(nproc)"
  done
  [[ -z $(flags_for consumer.cpp) ]] || fail "tenure::tenure passes C++ $(flags_for consumer.cpp)"
  for file in c_interface.cpp moving.cpp; do
    [[ $(flags_for $file) =~ -fno-ivopts|-mllvm ]] || fail "$file lacks the flags that keep addresses visible."
  done
  [[ $(flags_for consumer.c | grep -cE -- '-fno-ivopts|-mllvm') == 2 ]] ||
    fail "One of the two C programs lacks the flags that keep addresses visible."
  run_programs out out/cxx
}

# compile MODULE SOURCE ARGUMENT...
compile() {
  local compiler=("$CXX" -std=c++20) wanted=(--cflags --libs) flags
  [[ $2 != *.c ]] || compiler=("$CC" -std=c11)
  [[ $3 != -c ]] || wanted=(--cflags)
  read -ra flags <<<"$(pkg-config "${wanted[@]}" "$1")"
  "${compiler[@]}" -O2 -Wall -Wextra -Wpedantic -Werror "project/$2" "${@:3}" "${flags[@]}"
}

# with_pkg_config PREFIX
with_pkg_config() {
  export PKG_CONFIG_LIBDIR=$1/$libdir/pkgconfig LD_LIBRARY_PATH=$1/$libdir
  local flags
  flags=$(pkg-config --cflags-only-other tenure)
  [[ $flags =~ ^(-pthread|-DTENURE_WIDE_FIELDS| )*$ ]] || fail "tenure.pc passes $flags"
  if compile tenure consumer.c -o refused 2>errors; then fail "C was built without its flags."; fi
  grep -q 'package tenure-c' errors || fail "The refusal does not name tenure-c: $(cat errors)"

  compile tenure-c consumer.c -o consumer-c
  compile tenure-moving consumer.c -o consumer-c-moving
  compile tenure consumer.cpp -o consumer-cxx
  compile tenure-c c_interface.cpp -o c-interface
  compile tenure-moving moving.cpp -c -o moving.o
  read -ra flags <<<"$(pkg-config --libs tenure-moving)"
  "$CXX" moving.o "${flags[@]}" -o moving
  compile tenure plain_part.cpp moving.o -o mixed
  run_programs . .
}

check_exports() {
  [[ -e $1 ]] || return 0 # a static build
  nm --dynamic --defined-only --demangle "$1" | cut -d' ' -f3- >exports
  grep -q '^tenure_start@@TENURE_' exports
  if grep -E '^(std::|tenure::(internal|os|capi)::)' exports; then
    echo "The shared library exports the private symbols above." >&2
    return 1
  fi
}

case $method in
  find_package)
    "$CMAKE" --install "$build" --prefix prefix
    check_exports "prefix/$libdir/libtenure.so"
    with_cmake -DCMAKE_PREFIX_PATH="$work/prefix"
    ;;
  pkg_config)
    "$CMAKE" --install "$build" --prefix prefix
    with_pkg_config "$work/prefix"
    ;;
  cpack)
    "$(dirname "$CMAKE")/cpack" --config "$build/CPackConfig.cmake" -B packages
    mkdir deb tarball
    (cd deb && "$CMAKE" -E tar xf ../packages/libtenure-dev_*.deb && "$CMAKE" -E tar xf data.tar.*)
    tar xf packages/tenure-*.tar.gz -C tarball --strip-components=1
    diff -r deb/usr tarball
    if [[ -e $build/tool/tenure ]]; then
      deb/usr/bin/tenure --version
      dpkg-deb --field packages/libtenure-dev_*.deb Depends | grep 'libfmt'
    fi
    with_pkg_config "$work/deb/usr"
    ;;
  fetch_content)
    # A repository of the files as they are now, committed or not.
    git init --quiet --initial-branch=main repository
    cp -r "$checkout"/{CMakeLists.txt,cmake,common,debugger,include,src} repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message=Snapshot
    with_cmake -DTENURE_GIT_URL="file://$work/repository" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_{C,CXX}_FLAGS_DEBUG=
    ;;
esac
