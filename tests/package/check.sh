#!/usr/bin/env bash
# Builds and runs a C and a C++ program outside the checkout, getting Tenure in one of the ways that users do.
# Usage: CC=compiler CXX=compiler CMAKE=cmake check.sh find_package|pkg_config|cpack|fetch_content BUILD_DIR LIBDIR
set -euo pipefail

method=$1 build=$2 libdir=$3
checkout=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$checkout/tests/package" project

# with_cmake OPTION...: first as a project that knows only C, then with C++ too.
with_cmake() {
  for with_cxx in OFF ON; do
    "$CMAKE" -S project -B out -DWITH_CXX=$with_cxx "$@"
    "$CMAKE" --build out --parallel "$(nproc)"
  done
  out/consumer-c
  out/cxx/consumer-cxx
}

# with_pkg_config PREFIX
with_pkg_config() {
  local flags
  read -ra flags <<<"$(PKG_CONFIG_LIBDIR=$1/$libdir/pkgconfig pkg-config --cflags --libs tenure)"
  "$CC" -std=c11 -O2 -Wall -Wextra -Wpedantic -Werror project/consumer.c "${flags[@]}" -o consumer-c
  "$CXX" -std=c++20 -O2 -Wall -Wextra -Wpedantic -Werror project/consumer.cpp "${flags[@]}" -o consumer-cxx
  LD_LIBRARY_PATH=$1/$libdir ./consumer-c
  LD_LIBRARY_PATH=$1/$libdir ./consumer-cxx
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
    cp -r "$checkout"/{CMakeLists.txt,cmake,common,include,src} repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message=Snapshot
    with_cmake -DTENURE_GIT_URL="file://$work/repository" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_{C,CXX}_FLAGS_DEBUG=
    ;;
esac
