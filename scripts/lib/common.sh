# shellcheck shell=bash
# Sourced first by every script: strict mode, the project's paths, messages and system packages.

set -euo pipefail
shopt -s inherit_errexit

# shellcheck disable=SC2034  # For the scripts that source this file.
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# Environments, corpora and caches stay outside the tree, so that checkouts share them.
export TOKMILL_TOOLS=${TOKMILL_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/tokmill-dev}
export TOKMILL_CACHE_DIR=$TOKMILL_TOOLS/compiled
export PYTHONPYCACHEPREFIX=$TOKMILL_TOOLS/pycache

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

usage_error() {
  printf 'usage: scripts/%s %s\n' "${0##*/}" "$*" >&2
  exit 2
}

# await SECONDS COMMAND...: returns once the command succeeds, and dies if that takes longer.
await() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || die "timed out on: ${*:2}"
    sleep 0.1
  done
}

have() { command -v "$1" >/dev/null; }

installed() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]; }

# need_packages PACKAGE...: installs those that are missing. "a|b" stands for a package that
# releases name differently; the first name that apt knows is used.
need_packages() {
  if ! have apt-get; then
    say "no apt here; assuming that the equivalents of these Debian packages are installed: $*"
    return
  fi

  local package missing=()
  for package in "$@"; do
    installed "${package%|*}" || installed "${package#*|}" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    if ! have sudo || ! sudo true; then
      die "install these packages, then run this again: ${missing[*]//|/ or }"
    fi
    apt=(sudo "${apt[@]}")
  fi

  say "installing ${missing[*]//|/ or }"
  # One unreachable third-party source fails the update, yet rarely matters to the install.
  "${apt[@]}" update >&2 || say "apt-get update failed; trying the package lists as they are"
  local names=()
  for package in "${missing[@]}"; do
    if apt-cache show "${package%|*}" 2>/dev/null | grep '^Version:' >/dev/null; then
      names+=("${package%|*}")
    else
      names+=("${package#*|}")
    fi
  done
  "${apt[@]}" install -y --no-install-recommends "${names[@]}" >/dev/null
}

# in_private_network SCRIPT ARGUMENT...: runs SCRIPT with a temporary folder and the arguments. It has
# a network with only lo, and a host name of its own. It is the first process of a PID namespace,
# whose end ends all the others, so no daemon or job can outlive it.
in_private_network() (
  folder=$(mktemp -d -t tokmill-XXXXXX)
  trap 'rm -rf "$folder"' EXIT
  as_root=()
  ((EUID == 0)) || as_root=(--map-root-user)
  setpriv --pdeathsig KILL unshare "${as_root[@]}" --net --uts --pid --mount-proc --kill-child \
    "$1" "$folder" "${@:2}"
)

# For such a SCRIPT.
bring_up_loopback() {
  (($$ == 1)) || die "run this through its script in scripts/"
  hostname localhost
  ip link set lo up
  # With no address but 127.0.0.1, getaddrinfo takes IPv4 to be absent and resolves nothing.
  ip address add 127.0.0.2/8 dev lo
}
