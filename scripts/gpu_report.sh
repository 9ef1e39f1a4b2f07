# Every test and benchmark that needs a GPU, for one short visit to a card: the most valuable come
# first, none stops the others, and each has a time limit. Sourced by ./run.

describe_machine() {
    echo "date: $(date -u +%Y-%m-%d)"
    echo "commit: $(git -C "$root" describe --always --dirty --abbrev=12 2>/dev/null || echo "not a git checkout")"
    echo "system: $(uname -srm)"
    echo "processor: $(lscpu | sed -n 's/^Model name: *//p' | head -n 1), $(nproc) cores"
    sh "$root/kernels/gpu/cards.sh" | sed 's/^/card: /' | grep . || echo "card: none was found"
}

# Takes a word for how a part of the report ended, and its title.
record() {
    outcomes="$outcomes$(printf '\n  %-12s %s' "$1" "$2")"
    case $1 in passed | skipped) ;; *) verdict=FAILED ;; esac
}

# Takes a title, the most seconds that it may take, and a command.
check() {
    title=$1 limit=$2 elapsed=$(($(date +%s) - began))
    shift 2
    [ $((allowed - elapsed)) -ge "$limit" ] || limit=$((allowed - elapsed))
    if [ "$limit" -le 0 ]; then
        record "out of time" "$title"
        return
    fi
    printf '\n== %s (at %d s)\n' "$title" "$elapsed"
    timeout --foreground --kill-after=5 "$limit" "$@" </dev/null
    case $? in
    0) record passed "$title" ;;
    124) record "out of time" "$title" ;;
    *) record FAILED "$title" ;;
    esac
}

# Sets `vendors` to those with a driver and a module. It compiles only what the first checks need.
build_for_the_cards() {
    options="$for_here -Dfake_gpu=disabled -Davx512_emulation=disabled -Dpython_tests=disabled"
    has_use_for cuda /dev/nvidiactl "$@" || options="$options -Dcuda=disabled"
    has_use_for hip /dev/kfd "$@" || options="$options -Dhip=disabled"
    # shellcheck disable=SC2086 # the options are words
    (configure $options && compile benchmark-and-modules) || record FAILED "the build"
    sed -n 's/^./toolkit: &/p' "$build/kernels/gpu/toolkits.txt"
    list_left_out
    vendors=$(ninja -C "$build" -t targets all | sed -n 's|^libhadvppm/hadvppm/hadvppm-\(.*\)\.so:.*|\1|p')
}

# Each of these takes a vendor, and then the benchmark's arguments.
first_checks() {
    check "$1: the self-test, and the CPU's bits on a small case" 60 \
        "$bench" --transfers --size 70x70x2x2 --backend "$1"
    check "$1: the transfer study" 90 "$bench" --transfers --size 459x299x28x73 --backend "$@"
}

check_python() {
    if ! python3 -c 'import importlib.util as u; assert u.find_spec("cupy") or u.find_spec("torch")' 2>/dev/null; then
        record skipped "$1: Python with CuPy and PyTorch, of which python3 has neither"
        return
    fi
    export PIP_DEFAULT_TIMEOUT=5 # a compute node may have no network
    find_test_packages
    check "$1: Python with CuPy and PyTorch" 60 env HADVPPM_BACKEND="$1" \
        HADVPPM_LIBRARY="$build/libhadvppm/libhadvppm.so" \
        PYTHONPATH="$root/bindings/python${PYTHONPATH:+:$PYTHONPATH}" \
        python3 -B "$root/tests/python/test_real_device_arrays.py"
}

later_checks() {
    check_python "$1"
    if [ -x "$build/examples/puff_fortran" ]; then
        check "$1: Fortran" 20 env HADVPPM_BACKEND="$1" "$build/examples/puff_fortran"
    fi
    check "$1: the size at which the GPU overtakes the CPU" 120 "$bench" --sizes --backend "$@"
    if [ -x "$bench-mpi" ]; then
        # A rented card often comes in a container, whose user is root.
        check "$1: two MPI ranks" 60 env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
            mpiexec -n 2 "$bench-mpi" --backend "$@"
    fi
}

sanitize() {
    if ! command -v compute-sanitizer >/dev/null; then
        record skipped "cuda: compute-sanitizer, which is not on the PATH"
        return
    fi
    for program in pipeline orders_and_sides; do
        for tool in memcheck racecheck synccheck; do
            # Some calls fail by design, such as pinning memory that is pinned already.
            check "cuda: compute-sanitizer's $tool on $program" 60 env -C "$root/tests" \
                compute-sanitizer --tool $tool --report-api-errors no --error-exitcode 1 \
                "$build/tests/gpu/$program" cuda
        done
    done
}

# Takes the benchmark's arguments.
gpu_checks() {
    export REQUIRE_BACKEND=1 # a test that finds no device fails, where it would skip
    for vendor in $vendors; do first_checks "$vendor" "$@"; done
    (compile) || record FAILED "the build of the tests"
    # One at a time, as a card in exclusive mode refuses a second process.
    check "the tests" 150 meson test -C "$build" --no-rebuild --print-errorlogs --suite hardware \
        --num-processes 1
    for vendor in $vendors; do later_checks "$vendor" "$@"; done
    case $vendors in *cuda*) sanitize ;; esac
}

report_on_gpus() {
    set +e
    began=$(date +%s) outcomes='' verdict=passed
    allowed=$((${GPU_MINUTES:-8} * 60 - 10))
    describe_machine
    build_for_the_cards "$@"
    if [ -n "$vendors" ]; then
        gpu_checks "$@"
    else
        record FAILED "no GPU has both a driver and a module here"
    fi
    printf '\n== Summary (at %d s)%s\n' $(($(date +%s) - began)) "$outcomes"
    echo "GPU checks $verdict"
}

write_gpu_report() {
    case ${GPU_MINUTES:-8} in 0* | *[!0-9]*) fail "GPU_MINUTES must be a whole number, from 1" ;; esac
    report=$root/gpu-report.txt
    report_on_gpus "$@" 2>&1 | tee "$report"
    [ "$(tail -n 1 "$report")" = "GPU checks passed" ]
}
