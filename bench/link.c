#include "link.h"

#include "report.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const column COLUMNS[] = {
    {"memory", "host memory", TEXT, 0},
    {"bytes", "      KiB", 2, 1.0 / 1024},
    {"up_seconds", "    up us", 1, 1e6},
    {"up_bytes_per_second", "GB/s", 2, 1e-9},
    {"down_seconds", "  down us", 1, 1e6},
    {"down_bytes_per_second", "GB/s", 2, 1e-9},
    {"both_seconds", "  both us", 1, 1e6},
    {"both_bytes_per_second", "GB/s", 2, 1e-9},
    SPREAD_COLUMN,
};

enum { SMALLEST_COPY = 256, COPY_GROWTH = 16 };

/* Room for bare copies as large as the step's: [0] for going up, [1] for coming down. */
typedef struct {
    hadvppm_solver *solver;
    char *host[2], *device[2];
    size_t bytes;
} link_rig;

static timing time_copies(hadvppm_solver *solver, hadvppm_copy first, const hadvppm_copy *second) {
    runs time = begin_runs(0.1);
    while (wants_more(&time)) {
        const double start = now();
        require_ok(hadvppm_device_copy(solver, &first, second));
        note_run(&time, now() - start);
    }
    return end_runs(&time);
}

static hadvppm_copy upload(const link_rig *rig, size_t bytes) {
    return (hadvppm_copy){sizeof(hadvppm_copy), rig->device[0], rig->host[0], bytes};
}

static hadvppm_copy download(const link_rig *rig, size_t bytes) {
    return (hadvppm_copy){sizeof(hadvppm_copy), rig->host[1], rig->device[1], bytes};
}

static timing time_both_ways(const link_rig *rig, size_t up, size_t down) {
    const hadvppm_copy second = download(rig, down);
    return time_copies(rig->solver, upload(rig, up), &second);
}

static void report_link(const link_rig *rig, const char *memory) {
    for (size_t next = SMALLEST_COPY; next / COPY_GROWTH < rig->bytes; next *= COPY_GROWTH) {
        const size_t bytes = next < rig->bytes ? next : rig->bytes;
        show_progress("copying %zu %s bytes", bytes, memory);
        const timing up = time_copies(rig->solver, upload(rig, bytes), NULL);
        const timing down = time_copies(rig->solver, download(rig, bytes), NULL);
        const timing both = time_both_ways(rig, bytes, bytes);
        const double size = (double)bytes, spread = fmax(both.spread, fmax(up.spread, down.spread));
        report_row((cell[]){WORDS(memory), NUMBER(size), NUMBER(up.best), NUMBER(size / up.best),
                            NUMBER(down.best), NUMBER(size / down.best), NUMBER(both.best),
                            NUMBER(2 * size / both.best), NUMBER(spread)});
    }
}

step_limits measure_link(hadvppm_solver *solver, const hadvppm_step_file *step) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), down = conc_cells(step) * sizeof(float);
    const size_t fields = 1 + (step->u != NULL) + (step->v != NULL);
    const size_t up = down + fields * field_cells(step) * sizeof(float);
    /* Whole pages, so that every byte can be pinned. */
    link_rig rig = {.solver = solver, .bytes = (up + page - 1) / page * page};
    char *block = allocate_or_die(2 * rig.bytes + page, 1);
    for (int n = 0; n < 2; n++) {
        rig.host[n] = block + (page - (uintptr_t)block % page) + n * rig.bytes;
        rig.device[n] = device_memory(solver, rig.bytes);
        memset(rig.host[n], 1, rig.bytes);
    }
    report_table("link", "Bare copies (the smallest shows the latency)", COLUMNS, COUNT(COLUMNS));
    report_link(&rig, "pageable");
    require_ok(hadvppm_pin(solver, rig.host[0], 2 * rig.bytes));
    report_link(&rig, "pinned");
    const hadvppm_copy within = {sizeof within, rig.device[1], rig.device[0], down};
    /* Each wind has a sweep, which reads and writes conc once. */
    const step_limits limits = {time_both_ways(&rig, up, down).best,
                                (double)(fields - 1) * time_copies(solver, within, NULL).best};
    require_ok(hadvppm_unpin(solver, rig.host[0]));
    for (int n = 0; n < 2; n++)
        require_ok(hadvppm_device_free(solver, rig.device[n]));
    free(block);
    return limits;
}
