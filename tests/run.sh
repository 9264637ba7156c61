#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. The last line is
# "N passed, N failed, N skipped".
#
#   tests/run.sh [BUILD_DIR [ARGUMENT...]]     with arguments for `meson test`
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${1:-$root/build}

packages=(libcairo2-dev libjson-glib-dev libhdf5-dev hdf5-tools gstreamer1.0-plugins-base
  gstreamer1.0-plugins-good gstreamer1.0-plugins-bad gir1.2-gstreamer-1.0 locales
  gobject-introspection libgirepository1.0-dev python3-gi
  python3-h5py python3-numpy python3-pytest python3-scipy)
# Not every release has these; the tests that need them are then left out.
OPTIONAL_PACKAGES="oclgrind clang-14 libclc-14 python3-distributed" \
  "$root/docs/setup.sh" "$build" "${packages[@]}"
meson configure "$build" -Dtests=enabled
meson compile -C "$build"

rm -f "$build"/meson-logs/{testlog*,pytest-*.xml}
status=0
meson test -C "$build" --print-errorlogs "${@:2}" || status=$?
python3 "$root/tests/tally.py" "$build/meson-logs" || status=$?
exit "$status"
