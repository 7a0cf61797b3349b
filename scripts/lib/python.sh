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
    if [[ -L $folder/bin/python && ! -x $folder/bin/python ]] ||
      ! cat "${files[@]}" | cmp -s - "$folder/.made-from"; then
      say "installing the environment $folder"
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
  local files=("${@:3}")
  micromamba create --quiet --yes --prefix "$1" --channel conda-forge --file "$2" || return
  ((${#files[@]})) || return 0
  # pip finds conda's CPU build of torch in place, and so fetches no gigabytes of CUDA.
  "$1/bin/python" -m pip install --quiet --root-user-action=ignore "${files[@]/#/--requirement=}"
}

# Apache's wheel, for the C++ libraries and headers in it.
arrow_env() { provide_env arrow install_venv "$REQUIREMENTS/arrow.txt"; }

# What builds the wheel.
package_env() { provide_env package install_venv "$REQUIREMENTS"/{arrow,package}.txt; }

# conda-forge's compiler and libraries, for glibc 2.28. The next two need micromamba as well.
portable_env() {
  provide_env portable install_conda "$REQUIREMENTS"/{portable-conda,portable-pip,arrow,package}.txt
}

# The other libraries of a system with that glibc.
old_system_env() { provide_env old-system install_conda "$REQUIREMENTS/old-system.txt"; }

# python_env VERSION: that Python, with what builds a wheel.
python_env() {
  local wanted=$TOKMILL_TOOLS/envs/python$1.txt
  mkdir -p "${wanted%/*}"
  printf 'python=%s\npip\n' "$1" >"$wanted"
  provide_env "python$1" install_conda "$wanted" "$REQUIREMENTS/package.txt"
}

# Little more than pytest, so that the command-line tests start quickly on a fresh machine.
test_env() { provide_env test install_venv "$REQUIREMENTS"/{test,arrow}.txt; }

# The reference tokenizers, and the linters, since mypy has to see the references' types.
dev_env() { provide_env dev install_venv "$REQUIREMENTS"/{test,arrow,references,lint}.txt; }

# transformers_env 4|5
transformers_env() { provide_env "transformers$1" install_venv "$REQUIREMENTS/transformers$1.txt"; }

# fairseq and Megatron-Core, whose readers must open what tokmill writes. Needs micromamba.
trainers_env() { provide_env trainers install_conda "$REQUIREMENTS"/trainers-{conda,pip}.txt; }

# The newest Megatron-Core, with the libraries behind its tokenizers. Needs micromamba.
megatron_env() { provide_env megatron install_conda "$REQUIREMENTS"/megatron-{conda,pip}.txt; }

# Hugging Face datasets, a rival in reading. It limits the versions of the references' libraries.
datasets_env() { provide_env datasets install_venv "$REQUIREMENTS/datasets.txt"; }

# MinIO, Ray, and the clients of S3 and the hub. Needs micromamba.
remote_env() { provide_env remote install_conda "$REQUIREMENTS"/{remote-conda,remote-pip}.txt; }

# A rival in finding similar documents.
datatrove_env() { provide_env datatrove install_venv "$REQUIREMENTS/datatrove.txt"; }

# The readers of the formats that tokmill writes for trainers. Both need micromamba.
readers_env() { provide_env readers install_conda "$REQUIREMENTS"/{megatron-conda,readers}.txt; }
streaming_env() { provide_env streaming install_conda "$REQUIREMENTS"/streaming-{conda,pip}.txt; }

# chat_templates BIN: prints the folder of the chat templates that come with TRL.
chat_templates() { echo "$(rival_for "$1" trl '==1.20.0')/trl/chat_templates"; }

# rival_for BIN PACKAGE [VERSIONS]: prints a folder for PYTHONPATH with a rival in speed alone, which
# so stays out of the environment that the tests share. It is the newest release when the folder is
# made. A failed install is only reported, as the benchmark goes on without that rival.
rival_for() {
  local folder
  folder=$TOKMILL_TOOLS/rivals/$2-$("$1/python" -c 'import sys; print(sys.implementation.cache_tag)')
  if [[ ! -d $folder ]]; then
    "$1/python" -m pip install --quiet --no-deps --only-binary :all: --target "$folder" \
      "$2${3:-}" >&2 || say "going on without $2${3:-}"
  fi
  echo "$folder"
}

source_archive() { compgen -G "$1/tokmill-*.tar.gz" | grep -v -- '-linux-[^/]*$'; }

# build_source_archive PYTHON: into build/dist. It has no history, so a file in it names the commit.
build_source_archive() (
  cd "$ROOT" || exit
  if [[ -e .git ]]; then  # Or else the tree names its commit already.
    trap 'rm -f COMMIT' EXIT
    git describe --always --dirty --abbrev=12 --exclude='*' >COMMIT || true
  fi
  "$1" -m build --quiet --no-isolation --sdist --outdir build/dist . >&2
)

# Builds the source archive, and a wheel for this machine alone, into build/dist. Needs build.sh.
build_python_packages() (
  need_packages "${BUILD_PACKAGES[@]}" python3-dev
  builder=$(package_env)/python
  say "building the wheel and the source archive"
  export_pip_settings
  rm -f "$ROOT"/build/dist/*.whl "$(source_archive "$ROOT/build/dist")"
  build_source_archive "$builder"
  "$builder" -m build --quiet --no-isolation --wheel --outdir "$ROOT/build/dist" "$ROOT" >&2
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
    package=$([[ $tag > cp312 ]] && compgen -G "$TOKMILL_DIST/tokmill-*-abi3-*.whl") ||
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
