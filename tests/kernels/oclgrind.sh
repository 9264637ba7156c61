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

if [ -s "$reports" ]; then
  cat "$reports" >&2
  exit 1
fi
exit "$status"
