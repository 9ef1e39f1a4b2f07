"""Counts the tests in Meson build folders, and names those that failed or were skipped."""

import json
import sys
from pathlib import Path


def main(folders):
    logs = [Path(folder, "meson-logs", "testlog.json") for folder in folders]
    tests = [json.loads(line) for log in logs for line in log.read_text().splitlines()]
    passed = failed = 0
    for test in tests:
        name = test["name"].split(" / ")[-1]
        if test["result"] == "OK":
            passed += 1
        elif test["result"] == "SKIP":
            print(f"skipped {name}: {test['stdout'].strip()}")
        else:
            failed += 1
            print(f"FAILED {name}")
    print(f"{passed} passed, {failed} failed")
    return failed > 0 or passed == 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
