#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later

# Usage: oclgrind.sh OCLGRIND TEST
# Runs a kernel test on oclgrind's device, and fails if that reports anything:
# oclgrind itself exits with the test's status whatever it finds.

set -eu

reports=$(mktemp)
trap 'rm -f "$reports"' EXIT

status=0
KERNEL_TESTS=oclgrind "$1" --data-races --max-errors 5 "$2" 2>"$reports" ||
  status=$?

# Its compiler counts its warnings there too, even with -w.
if grep -Ev '^[0-9]+ warnings? generated\.$' "$reports" >&2; then
  exit 1
fi
exit "$status"
