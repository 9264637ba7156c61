#!/usr/bin/env bash
# Builds the zip for Windows, and tests it under Wine against the build for Linux.
# It also runs the suites in C there, and last prints the timing on both systems,
# which needs an idle machine.
#
#   tests/windows.sh [ARGUMENT...]     for pytest, in tests/windows
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$root/build-windows
jobs=${JOBS:-$(nproc)}

"$root/docs/setup.sh" "$root/build" libcairo2-dev gstreamer1.0-plugins-{base,good,bad} \
  locales python3-h5py python3-numpy python3-pytest python3-scipy
"$root/docs/windows.sh"
meson configure "$root/build" -Dtests=enabled
meson compile -C "$root/build" -j "$jobs" gstclrecords application
WINEPREFIX=$work/wine meson compile -C "$work/project" -j "$jobs"

cd "$root/tests/windows"
(($# > 0)) || set -- test_*.py report_timing.py
PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m pytest -ra --capture=no -p no:cacheprovider "$@"
