# shellcheck shell=bash
# What it takes to build and run the whole program for AArch64. Needs build.sh and python.sh.

# An installer for provide_env: unpacks Debian's arm64 libraries, and changes nothing in the system.
install_arm64_root() {
  local state=$1/apt package link libraries=(libc6-dev libstdc++6 zlib1g-dev)
  for package in "${BUILD_PACKAGES[@]}"; do
    [[ $package != lib*-dev ]] || libraries+=("$package")
  done
  mkdir -p "$state"/{lists,archives}/partial
  touch "$state/status"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state")
  "${apt[@]}" update || say "apt-get update failed; trying the lists that it has got"
  "${apt[@]}" install --download-only --no-install-recommends -y "${libraries[@]}" || return
  for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$1"; done
  rm -rf "$state"
  while read -r link; do
    ln -sfn "$1$(readlink "$link")" "$link"
  done < <(find "$1" -type l -lname '/*')
  "$(arrow_env)/python" -m pip install --quiet --no-deps --only-binary :all: \
    --platform manylinux_2_28_aarch64 --target "$1/python" --requirement "$2"
}

# Prints the path of a script that runs the program under qemu-user.
build_arm64() {
  local bin
  need_packages g++-aarch64-linux-gnu qemu-user
  bin=$(provide_env arm64 install_arm64_root "$REQUIREMENTS/arrow.txt" "$ROOT/scripts/lib/build.sh")
  export TOKMILL_SYSROOT=${bin%/bin}
  configure arm64 -DTOKMILL_PYARROW="$TOKMILL_SYSROOT/python/pyarrow"
  build arm64 tokmill
  # shellcheck disable=SC2016  # For that script.
  printf '#!/bin/sh\nexec qemu-aarch64 -L "%s" -0 "$0" "%s" "$@"\n' "$TOKMILL_SYSROOT" \
    "$ROOT/build/arm64/tokmill" >"$ROOT/build/arm64/emulated"
  chmod +x "$ROOT/build/arm64/emulated"
  echo "$ROOT/build/arm64/emulated"
}
