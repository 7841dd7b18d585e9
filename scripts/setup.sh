# Sourced by the other scripts: the Debian packages that each job needs, and the build.
# shellcheck shell=bash

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Installs those of the named packages that are missing.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"
}

product_packages=(clang-19 llvm-19-dev libtbb-dev libboost-graph-dev libfmt-dev libcli11-dev
  libcereal-dev nlohmann-json3-dev libzstd-dev libxxhash-dev libisl-dev pkg-config cmake ninja-build
  libmsgpack-cxx-dev g++ make graphviz libclang-19-dev libomp-19-dev libclang-rt-19-dev)
test_packages=(libgtest-dev libbenchmark-dev patch chromium python3
  libgmock-dev meson autoconf automake libtool ccache libopenmpi-dev openmpi-bin dpkg-dev file
  man-db python3-msgpack python3-zstandard)

install_for_tests() {
  local node=()
  # Debian's npm conflicts with a Node.js from elsewhere, which brings its own.
  command -v npm >/dev/null || node=(nodejs npm)
  install_packages "${product_packages[@]}" "${test_packages[@]}" "${node[@]}"
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

# Configures build/, with any CMake options given.
configure() {
  [[ -f build/CMakeCache.txt ]] || set -- -G Ninja "$@"
  cmake -S . -B build --log-level=WARNING "$@"
}

configure_with_tests() {
  # Debian's own Python, since a pyenv or venv one does not see the modules that apt installs.
  configure -DDP_HYBRID_TESTS=ON -DPython3_EXECUTABLE=/usr/bin/python3
}

build() {
  cmake --build build --parallel "$(nproc)"
}
