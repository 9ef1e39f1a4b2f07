"""Prints a compile database with one command for each C and C++ source, for clang-tidy."""

import json
import re
import sys

commands = json.load(sys.stdin)
for command in commands:  # clang refuses gcc's options for scheduling
    command["command"] = re.sub(r" -fsched\S*", "", command["command"])
# The vector kernels are other code for each instruction set.
distinct = {
    (command["file"], command["output"] if command["file"].endswith("_tmpl.c") else ""): command
    for command in reversed(commands)
    if command["file"].endswith((".c", ".cpp")) and "emulated" not in command["output"]
}
json.dump(list(distinct.values()), sys.stdout)
