# shellcheck shell=bash
# Python environments under TOKMILL_TOOLS, each made from files in scripts/requirements.
# Needs common.sh.

REQUIREMENTS=$ROOT/scripts/requirements

# provide_env NAME INSTALLER FILE...: prints the environment's bin folder, after running
# `INSTALLER FOLDER FILE...` if the files differ from those that it was last made from.
provide_env() {
  local folder=$TOKMILL_TOOLS/envs/$1 installer=$2 files=("${@:3}")
  mkdir -p "${folder%/*}"
  {
    flock 9
    if [[ ! -x $folder/bin/python ]] || ! cat "${files[@]}" | cmp -s - "$folder/.made-from"; then
      say "installing the Python environment $folder"
      rm -rf "$folder"
      "$installer" "$folder" "${files[@]}" >&2 || return
      # Written last, so that an interrupted install is done again.
      cat "${files[@]}" >"$folder/.made-from"
    fi
  } 9>"$folder.lock"
  echo "$folder/bin"
}

install_venv() {
  local files=("${@:2}")
  need_packages python3-venv
  python3 -m venv "$1" || return
  "$1/bin/python" -m pip install --quiet "${files[@]/#/--requirement=}"
}

install_conda() {
  micromamba create --quiet --yes --prefix "$1" --channel conda-forge --file "$2" || return
  # pip finds conda's CPU build of torch in place, and so fetches no gigabytes of CUDA.
  "$1/bin/python" -m pip install --quiet --root-user-action=ignore --requirement "$3"
}

# Apache's wheel, for the C++ libraries and headers in it.
arrow_env() { provide_env arrow install_venv "$REQUIREMENTS/arrow.txt"; }

# What builds the wheel.
package_env() { provide_env package install_venv "$REQUIREMENTS"/{arrow,package}.txt; }

# Little more than pytest, so that the command-line tests start quickly on a fresh machine.
test_env() { provide_env test install_venv "$REQUIREMENTS"/{test,arrow}.txt; }

# The reference tokenizers, and the linters, since mypy has to see the references' types.
dev_env() { provide_env dev install_venv "$REQUIREMENTS"/{test,arrow,references,lint}.txt; }

# fairseq and Megatron-Core, whose readers must open what tokmill writes. Needs micromamba.
trainers_env() { provide_env trainers install_conda "$REQUIREMENTS"/trainers-{conda,pip}.txt; }

# The newest Megatron-Core, with the libraries behind its tokenizers. Needs micromamba.
megatron_env() { provide_env megatron install_conda "$REQUIREMENTS"/megatron-{conda,pip}.txt; }
