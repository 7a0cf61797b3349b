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

# Hugging Face datasets, a rival in reading. It limits the versions of the references' libraries.
datasets_env() { provide_env datasets install_venv "$REQUIREMENTS/datasets.txt"; }

source_archive() { compgen -G "$1/tokmill-*.tar.gz" | grep -v -- '-linux-[^/]*$'; }

# Builds the wheel and the source archive into build/dist. Needs build.sh.
build_python_packages() (
  need_packages "${BUILD_PACKAGES[@]}" python3-dev
  builder=$(package_env)/python
  say "building the wheel and the source archive"
  export_pip_settings
  rm -f "$ROOT"/build/dist/*.whl "$(source_archive "$ROOT/build/dist")"
  "$builder" -m build --quiet --no-isolation --sdist --wheel --outdir "$ROOT/build/dist" "$ROOT" >&2
)

# Exports TOKMILL_DIST as the folder of packages: the caller's choice, or else a fresh build.
need_python_packages() {
  if [[ -z ${TOKMILL_DIST:-} ]]; then build_python_packages; fi
  TOKMILL_DIST=$(realpath "${TOKMILL_DIST:-$ROOT/build/dist}")
  export TOKMILL_DIST
}

# module_for BIN: prints a folder for PYTHONPATH with the tokmill module for that environment. It is
# from TOKMILL_DIST's wheel if that fits, or else from its source archive. The environment itself
# stays as it is, since checkouts share it. Needs build.sh.
module_for() (
  tag=$("$1/python" -c 'import sys; print("cp%d%d" % sys.version_info[:2])')
  folder=$TOKMILL_DIST/.installed/$tag
  package=$(compgen -G "$TOKMILL_DIST/tokmill-*-$tag-*.whl") ||
    package=$(source_archive "$TOKMILL_DIST")
  if ! cmp -s "$package" "$folder/.made-from"; then
    say "installing ${package##*/} for $tag"
    rm -rf "$folder"
    export_pip_settings
    PIP_ROOT_USER_ACTION=ignore "$1/python" -m pip install --quiet --no-deps --target "$folder" \
      "$package" >&2
    cp "$package" "$folder/.made-from"
  fi
  echo "$folder"
)
