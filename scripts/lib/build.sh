# shellcheck shell=bash
# Configures and builds the CMake presets. Needs common.sh and python.sh.

BUILD_PACKAGES=(
  g++ cmake ninja-build pkg-config ccache ca-certificates
  libcli11-dev libre2-dev libsimdjson-dev libspdlog-dev libzstd-dev libxxhash-dev
  libcurl4-openssl-dev libonig-dev libisal-dev zlib1g-dev liblzma-dev libbz2-dev
  liblz4-dev libarchive-dev libexpat1-dev libssl-dev 'libcatch2-dev|catch2'
)
# shellcheck disable=SC2034  # For the scripts that source this file.
LINT_PACKAGES=(clang-format clang-tidy jq python3-dev shellcheck)

build_dir() {
  if [[ $1 == release ]]; then echo "$ROOT/build"; else echo "$ROOT/build/$1"; fi
}

# Prints the folder of Arrow's libraries, unless the system has them or they cannot be had.
arrow_folder() {
  local bin
  if pkg-config --exists parquet; then return; fi
  if bin=$(arrow_env) && "$bin/python" -c 'import pyarrow; print(pyarrow.__path__[0])'; then
    return
  fi
  say "Apache Arrow could not be installed, so this build will read neither Parquet nor Arrow"
}

prepare_asan() {
  local cache=$ROOT/build/asan/CMakeCache.txt
  # llvm has the program that puts functions' names and lines in a report.
  need_packages clang libclang-rt-dev llvm
  # When a folder's compiler changes, CMake forgets the preset's flags, and so the sanitizers.
  grep -qs '^CMAKE_CXX_COMPILER:.*clang++$' "$cache" || rm -rf "$ROOT/build/asan"
}

# configure PRESET [OPTION]...
# Warnings are errors only in CI: a newer compiler must not stop a user's build.
configure() {
  local options=()
  [[ -z ${CI:-} ]] || options+=(-DTOKMILL_WERROR=ON)
  need_packages "${BUILD_PACKAGES[@]}"
  [[ $1 != asan ]] || prepare_asan
  [[ $1 =~ ^(aarch64|arm64|portable)$ ]] || options+=(-DTOKMILL_PYARROW="$(arrow_folder)")
  cmake -S "$ROOT" --preset "$1" --log-level=WARNING "${options[@]}" "${@:2}" >&2
}

# build PRESET TARGET...
build() {
  say "building ${*:2} ($1)"
  configure "$1"
  # Ninja's default of two jobs more than there are cores only costs memory with C++.
  cmake --build "$(build_dir "$1")" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target "${@:2}" >&2
}

# Has pip's builds use the flags and the depth of the release build, so that ccache serves them.
export_pip_settings() {
  export SKBUILD_BUILD_DIR=build-wheel CXX=${CXX:-c++}
  [[ -z ${CI:-} ]] || export CMAKE_ARGS=-DTOKMILL_WERROR=ON
}

# Exports TOKMILL as the binary to measure: the caller's choice, or else a fresh release build.
need_tokmill() {
  if [[ -z ${TOKMILL:-} ]]; then
    build release tokmill
    export TOKMILL=$ROOT/build/tokmill
  fi
}
