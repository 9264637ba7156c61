#!/usr/bin/env bash
# Runs the tests in C under ThreadSanitizer, in build-races. Run tests/run.sh
# first, for the packages that it installs.
#
#   tests/races.sh [ARGUMENT...]     for `meson test`; by default --suite check
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build-races

[[ -f $build/build.ninja ]] ||
  meson setup "$build" "$root" -Dtests=enabled -Db_sanitize=thread -Db_lundef=false
meson compile -C "$build"

runtime=$("${CC:-cc}" -print-file-name=libtsan.so)
wrapper=(env "LD_PRELOAD=$build/tests/endurance/libannotations.so:$runtime")
export TSAN_OPTIONS="halt_on_error=1:suppressions=$root/tests/endurance/tsan.supp"
# GLib's own allocator would hand memory from thread to thread unseen.
export G_SLICE=always-malloc

"${wrapper[@]}" "$build/tests/endurance/planted"
report=$("${wrapper[@]}" "$build/tests/endurance/planted" race 2>&1) || true
if [[ $report != *"data race"* ]]; then
  echo "ThreadSanitizer has missed a planted race: $report" >&2
  exit 1
fi

(($# > 0)) || set -- --suite check
meson test -C "$build" --print-errorlogs --wrapper "${wrapper[*]@Q}" "$@"
