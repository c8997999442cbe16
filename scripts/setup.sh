# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and builds. All output goes to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  g++ cmake ninja-build pkg-config
  libvulkan-dev libvulkan1 mesa-vulkan-drivers libshaderc-dev glslang-dev spirv-tools
  spirv-headers libspirv-cross-c-shared-dev
  libboost-dev libcli11-dev libfmt-dev libmuparser-dev librandom123-dev
  libspdlog-dev libtbb-dev libxxhash-dev libzip-dev nlohmann-json3-dev libpugixml-dev
  libjs-chart.js doctest-dev
)

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Needed: $*" >&2
    return
  fi
  local missing=() package as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" </dev/null >&2
}

configure() {
  install_packages "${build_packages[@]}"
  if [[ ! -f $root/build/build.ninja || -n ${GPUPRIM_CMAKE_FLAGS:-} ]]; then
    local flags
    read -ra flags <<<"${GPUPRIM_CMAKE_FLAGS:-}"
    cmake -S "$root" -B "$root/build" -G Ninja "${flags[@]}" >&2
  fi
}

build() {
  configure
  cmake --build "$root/build" --parallel "$(nproc)" --target "$@" >&2
}
