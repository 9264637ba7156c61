"""Count the single tests of a `meson test` run, and print one line.

Usage: tally.py BUILD_DIR/meson-logs
"""

import json
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def tap_outcomes(output):
    for line in output.splitlines():
        if line.startswith("not ok"):
            yield "failed"
        elif line.startswith("ok"):
            yield "skipped" if "# SKIP" in line.upper() else "passed"


def junit_outcomes(path):
    for case in ElementTree.parse(path).iter("testcase"):
        tags = {child.tag for child in case}
        if tags & {"failure", "error"}:
            yield "failed"
        else:
            yield "skipped" if "skipped" in tags else "passed"


def count_program(program):
    option = "--junitxml="
    reports = [
        Path(argument[len(option):])
        for argument in program["command"]
        if argument.startswith(option)
    ]
    if reports and reports[0].exists():
        counts = Counter(junit_outcomes(reports[0]))
    else:
        counts = Counter(tap_outcomes(program.get("stdout", "")))

    # A crash or a timeout fails a program without failing any of its tests.
    if program["result"] == "SKIP":
        counts["skipped"] = max(counts["skipped"], 1)
    elif program["result"] != "OK":
        counts["failed"] = max(counts["failed"], 1)
    return counts


def main():
    log = Path(sys.argv[1]) / "testlog.json"
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    total = sum((count_program(json.loads(line)) for line in lines), Counter())
    print(", ".join(f"{total[key]} {key}" for key in ("passed", "failed", "skipped")))
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
