"""Counts the tests in Meson's logs, and names those that failed or were skipped."""

import argparse
import json
import sys
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path, help="copies of testlog.json")
    parser.add_argument("--failed", action="append", default=[], help="another failure's name")
    given = parser.parse_args()
    passed, failed = 0, given.failed
    for log in given.logs:
        for test in map(json.loads, log.read_text(encoding="utf-8").splitlines()):
            name = test["name"].split(" / ")[-1]
            if test["result"] == "OK":
                passed += 1
            elif test["result"] == "SKIP":
                print(f"skipped {name}: {test['stdout'].strip()}")
            else:
                failed.append(name)
    for name in failed:
        print("FAILED", name)
    print(f"{passed} passed, {len(failed)} failed")
    return bool(failed) or (bool(given.logs) and passed == 0)


if __name__ == "__main__":
    sys.exit(main())
