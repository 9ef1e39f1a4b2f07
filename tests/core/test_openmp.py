"""The library beside other OpenMP runtimes."""

import os
import re
import subprocess
import sys


def uses_one_call_to_share_work(library):
    undefined = subprocess.check_output(["nm", "-Du", library]).decode()
    used = set(re.findall(r" ((?:GOMP|omp|__kmpc)_\w+)", undefined))
    llvm = {"__kmpc_fork_call", "__kmpc_push_num_threads", "__kmpc_global_thread_num"}
    assert used - {"omp_get_max_threads"} in ({"GOMP_parallel"}, llvm), used


def is_right_beside_intels(results):
    if "IOMP5" not in os.environ:
        print("IOMP5 does not name Intel's libiomp5.so")
        sys.exit(77)
    beside = dict(os.environ, LD_PRELOAD=os.environ["IOMP5"], KMP_VERSION="1")
    run = subprocess.run([results, "cpu", "thread"], env=beside, stderr=subprocess.PIPE)
    assert run.returncode == 0 and b"Intel" in run.stderr, run.stderr


globals()[sys.argv[1]](sys.argv[2])
