#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, and sets up a build folder.
#
#   docs/setup.sh BUILD_DIR [PACKAGE...]     with any further packages
#
# PoCL is installed only if the machine has no OpenCL device. VkFFT, json-glib,
# HDF5 and the packages in OPTIONAL_PACKAGES are installed where the release has
# them.
set -euo pipefail

if [[ -z ${1:-} || $1 == -* ]]; then
  echo "usage: docs/setup.sh BUILD_DIR [PACKAGE...]" >&2
  exit 1
fi
build=$1
shift
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "Run this as root, or install sudo, for: $*" >&2
    exit 1
  fi
}

install_missing() {
  local package missing=()

  for package in "$@"; do
    [[ " $(dpkg-query -Wf '${db:Status-Status} ' "$package" 2>/dev/null)" == *" installed "* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}"
  as_root apt-get update -qq || echo "Going on with the package lists that there are" >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends --no-remove "${missing[@]}" >/dev/null
}

if command -v apt-get >/dev/null; then
  install_missing gcc libc6-dev meson ninja-build pkg-config clinfo \
    libglib2.0-dev libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev \
    gstreamer1.0-tools ocl-icd-opencl-dev "$@"
  [[ $(clinfo --list 2>/dev/null || true) == *Device* ]] || install_missing pocl-opencl-icd
  for package in libvkfft-dev libjson-glib-dev libhdf5-dev ${OPTIONAL_PACKAGES:-}; do
    install_missing "$package" || echo "Going on without $package" >&2
  done
else
  echo "There is no apt-get here: docs/installing.md lists what has to be installed" >&2
fi

# Packages may have come since the folder was set up.
if [[ -f $build/build.ninja ]]; then
  meson setup --reconfigure "$build" "$root" >/dev/null
else
  meson setup "$build" "$root"
fi
