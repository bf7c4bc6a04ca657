# Everything that ./run needs. Versions are pinned here; there is no lock file.
name: zipper
channels:
  - conda-forge
dependencies:
  # Build
  - cxx-compiler=2.0.0
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - pkg-config=0.29.2
  - cli11=2.7.2
  - tomlplusplus=3.3.0
  # Libraries: an installation gets these too
  - patchelf=0.19.2
  - openmpi=5.0.11
  - hdf5=2.1.0=mpi_openmpi*
  - libboost-mpi=1.86.0
  - libboost-devel=1.86.0
  - libarrow=24.0.0
  - libarrow-compute=24.0.0
  - libparquet=24.0.0
  - orc=2.3.0
  - simdjson=4.6.11
  - nlohmann_json=3.12.0
  - xxhash=0.8.3
  - zstd=1.5.7
  - libcurl=8.23.0
  - libiconv=1.18
  - libutf8proc=2.11.3
  - tzdata=2026c
  # Tests, benchmarks and linters
  - gtest=1.17.0
  - gmock=1.17.0
  - benchmark=1.9.5
  - python=3.13.16
  - python-duckdb=1.5.1
  - polars=1.44.2
  - pyarrow=24.0.0
  - h5py=3.16.0
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - matplotlib-base=3.11.2
  - clang-tools=22.1.0
  - clang-22=22.1.0
  - shellcheck=0.11.0
  - ruff=0.16.9
  - mypy=1.20.0
