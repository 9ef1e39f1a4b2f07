# Every test and benchmark that needs a GPU, after what a reader must know to judge them.
# Sourced by ./run.

describe_machine() {
    echo "date: $(date -u +%Y-%m-%d)"
    echo "commit: $(git -C "$root" describe --always --dirty --abbrev=12 2>/dev/null || echo "not a git checkout")"
    echo "system: $(uname -srm)"
    echo "processor: $(lscpu | sed -n 's/^Model name: *//p' | head -n 1), $(nproc) cores"
    sh "$root/kernels/gpu/cards.sh" | sed 's/^/card: /' | grep . || echo "card: none was found"
    sed -n 's/^./toolkit: &/p' "$build/kernels/gpu/toolkits.txt"
    list_left_out
}

# Takes the benchmark's arguments.
gpu_checks() {
    "$bench" --transfers --size 16x16x1x1 >/dev/null || return
    failed=0
    run_tests --suite hardware || failed=1
    if command -v compute-sanitizer >/dev/null && "$bench" --backend cuda --size 4x4x1x1 >/dev/null 2>&1; then
        for tool in memcheck racecheck synccheck; do
            for program in pipeline orders_and_sides; do
                echo "== compute-sanitizer --tool $tool $program"
                # Some calls fail by design, such as pinning memory that is pinned already.
                (cd "$root/tests" && compute-sanitizer --tool $tool --report-api-errors no \
                    --error-exitcode 1 "$build/tests/gpu/$program" cuda) || failed=1
            done
        done
    else
        echo "compute-sanitizer did not run: it needs an NVIDIA card, and to be on the PATH"
    fi
    "$bench" "$@" || failed=1
    "$bench" --sizes "$@" || failed=1
    "$bench" --transfers --size 459x299x28x73 "$@" || failed=1
    return $failed
}

write_gpu_report() {
    report=$root/gpu-report.txt
    {
        describe_machine || true
        if gpu_checks "$@"; then echo "GPU checks passed"; else echo "GPU checks FAILED"; fi
    } 2>&1 | tee "$report"
    [ "$(tail -n 1 "$report")" = "GPU checks passed" ]
}
