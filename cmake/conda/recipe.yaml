# Build with: rattler-build build --recipe cmake/conda --output-dir build/conda

package:
  name: zipper
  version: 0.1.0

source:
  path: ../..

build:
  script:
    - >-
      cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DMPIEXEC_EXECUTABLE="$PREFIX/bin/mpirun" -DZIPPER_TESTS=OFF -DZIPPER_BENCHMARKS=OFF
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --strip

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
    - pkg-config
  host:
    - cli11 2.7.*
    - tomlplusplus 3.3.*
    - openmpi 5.0.*
    - hdf5 2.1.* mpi_openmpi*
    - libboost-mpi 1.86.*
    - libboost-devel 1.86.*
    - libarrow 24.*
    - libparquet 24.*
    - orc
    - simdjson 4.6.*
    - nlohmann_json 3.12.*
    - xxhash
    - zstd
    - libcurl
    - libiconv
    - libutf8proc
  run:
    - libboost-mpi 1.86.*
    - tzdata

tests:
  - script:
      - job="$PREFIX/share/zipper/jobs/user_info.toml"
      - zipper generate users --users 1000 -o users.csv
      - zipper generate delta --users 1000 -o delta.csv
      - zipper init users users.csv --job "$job" --date 2020-06-14 -n 3
      - zipper merge users delta.csv --job "$job" --date 2020-06-15 -n 2
      - test "$(zipper export users -n 3 | wc -l)" = 1011

about:
  summary: Keeps the full history of a very large table (SCD type 2), on MPI
