#include "bare_copies.h"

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

/* The buffers are as large as the step's arrays. Uploads use [0], and downloads [1]. */
typedef struct {
    hadvppm_solver *solver;
    char *host[2], *device[2];
    size_t bytes;
} copy_buffers;

static timing time_copies(hadvppm_solver *solver, hadvppm_copy first, const hadvppm_copy *second) {
    runs time = begin_runs(0.1);
    while (wants_more(&time)) {
        const double start = now();
        require_ok(hadvppm_device_copy(solver, &first, second));
        note_run(&time, now() - start);
    }
    return end_runs(&time);
}

static hadvppm_copy upload(const copy_buffers *buffers, size_t bytes) {
    return (hadvppm_copy){sizeof(hadvppm_copy), buffers->device[0], buffers->host[0], bytes};
}

static hadvppm_copy download(const copy_buffers *buffers, size_t bytes) {
    return (hadvppm_copy){sizeof(hadvppm_copy), buffers->host[1], buffers->device[1], bytes};
}

static timing time_both_ways(const copy_buffers *buffers, size_t up, size_t down) {
    const hadvppm_copy second = download(buffers, down);
    return time_copies(buffers->solver, upload(buffers, up), &second);
}

static void report_copies(const copy_buffers *buffers, const char *memory) {
    for (size_t next = SMALLEST_COPY; next / COPY_GROWTH < buffers->bytes; next *= COPY_GROWTH) {
        const size_t bytes = next < buffers->bytes ? next : buffers->bytes;
        show_progress("copying %zu %s bytes", bytes, memory);
        const timing up = time_copies(buffers->solver, upload(buffers, bytes), NULL);
        const timing down = time_copies(buffers->solver, download(buffers, bytes), NULL);
        const timing both = time_both_ways(buffers, bytes, bytes);
        const double size = (double)bytes, spread = fmax(both.spread, fmax(up.spread, down.spread));
        report_row((cell[]){WORDS(memory), NUMBER(size), NUMBER(up.best), NUMBER(size / up.best),
                            NUMBER(down.best), NUMBER(size / down.best), NUMBER(both.best),
                            NUMBER(2 * size / both.best), NUMBER(spread)});
    }
}

step_limits measure_bare_copies(hadvppm_solver *solver, const hadvppm_step_file *step) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), down = conc_cells(step) * sizeof(float);
    const size_t fields = 1 + (step->u != NULL) + (step->v != NULL);
    const size_t up = down + fields * field_cells(step) * sizeof(float);
    /* Only whole pages can be pinned. */
    copy_buffers buffers = {.solver = solver, .bytes = (up + page - 1) / page * page};
    char *block = allocate_or_die(2 * buffers.bytes + page, 1);
    for (int n = 0; n < 2; n++) {
        buffers.host[n] = block + (page - (uintptr_t)block % page) + n * buffers.bytes;
        buffers.device[n] = device_memory(solver, buffers.bytes);
        memset(buffers.host[n], 1, buffers.bytes);
    }
    report_table("link", "Bare copies (the smallest shows the latency)", COLUMNS, COUNT(COLUMNS));
    report_copies(&buffers, "pageable");
    require_ok(hadvppm_pin(solver, buffers.host[0], 2 * buffers.bytes));
    report_copies(&buffers, "pinned");
    const hadvppm_copy within = {sizeof within, buffers.device[1], buffers.device[0], down};
    /* Each wind has a sweep, which reads and writes conc once. */
    const step_limits limits = {time_both_ways(&buffers, up, down).best,
                                (double)(fields - 1) * time_copies(solver, within, NULL).best};
    require_ok(hadvppm_unpin(solver, buffers.host[0]));
    for (int n = 0; n < 2; n++)
        require_ok(hadvppm_device_free(solver, buffers.device[n]));
    free(block);
    return limits;
}
