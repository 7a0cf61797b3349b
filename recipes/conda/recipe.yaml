# The command and the Python module, on conda-forge's own libraries. scripts/package --conda builds it.
package:
  name: tokmill
  version: 0.1.0

source:
  path: ../..

build:
  script:
    env:
      COMMIT: ${{ env.get("TOKMILL_COMMIT", default="unknown") }}
    content:
      - echo "$COMMIT" >COMMIT
      # libxml2 brings GNU libiconv's header, whose library reads some encodings otherwise than glibc.
      - export CXXFLAGS="$CXXFLAGS -D_LIBICONV_H -include $CONDA_BUILD_SYSROOT/usr/include/iconv.h"
      - export CMAKE_BUILD_PARALLEL_LEVEL=$CPU_COUNT
      - >-
        $PYTHON -m pip install . --no-deps --no-build-isolation --verbose
        --config-settings='install.components=wheel;program' --config-settings=wheel.py-api=

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
    - pkg-config
  host:
    - python
    - pip
    # Older than pyproject.toml asks for, since conda-forge follows later.
    - scikit-build-core >=1.1
    - nanobind >=2.12
    - bzip2
    - cli11 <2.5
    - expat
    - fmt
    - isa-l
    - libarchive
    - libarrow
    - libcurl
    - liblzma-devel
    - libparquet
    - lz4-c
    - oniguruma
    - openssl
    - re2
    - simdjson
    - spdlog >=1.17  # Older ones have an fmt of their own.
    - xxhash
    - zlib
    - zstd
  run:
    - python
    - numpy >=1.23
    - typing_extensions

tests:
  - script:
      - echo text | tokmill encode - -t bytes -o table --format parquet
      - echo text | tokmill encode - -t bytes -o data
      - python -c "import tokmill; assert list(tokmill.Dataset('data')[0]) == list(b'text')"

about:
  summary: Turns text corpora into memory-mapped token datasets
  license: MIT
  license_file: LICENSE
