/* The columns that say where a step on a GPU spent its time. They come last in a table. */
#ifndef BENCH_TRANSFER_COLUMNS_H
#define BENCH_TRANSFER_COLUMNS_H

#include "report.h"

#include <math.h>

typedef struct {
    double upload, kernels, download, staging, bytes_up, bytes_down;
} transfer_figures;

#define NO_TRANSFERS ((transfer_figures){NAN, NAN, NAN, NAN, NAN, NAN})
/* Takes a hadvppm_timings or a hadvppm_mpi_timings. */
#define TRANSFERS_IN(t)                                                                            \
    ((transfer_figures){(t).upload, (t).kernels, (t).download, (t).staging,                        \
                        (double)(t).bytes_uploaded, (double)(t).bytes_downloaded})

/* clang-format off */
#define TRANSFER_COLUMNS                                                                           \
    {"upload_seconds", "    up ms", 3, 1e3},                                                       \
    {"kernel_seconds", "kernel ms", 3, 1e3},                                                       \
    {"download_seconds", "  down ms", 3, 1e3},                                                     \
    {"staging_seconds", "staging ms", 3, 1e3},                                                     \
    {"transfer_share", "% transfers", 0, 100},                                                     \
    {"bytes_uploaded", "MB up", 2, 1e-6},                                                          \
    {"bytes_downloaded", "MB down", 2, 1e-6},                                                      \
    {"copy_bytes_per_second", "GB/s", 2, 1e-9}

/* The times of upload and download include the staging, which is no part of the bus's speed. */
#define TRANSFER_CELLS(f)                                                                          \
    NUMBER((f).upload), NUMBER((f).kernels), NUMBER((f).download), NUMBER((f).staging),            \
    NUMBER(((f).upload + (f).download) / ((f).upload + (f).download + (f).kernels)),               \
    NUMBER((f).bytes_up), NUMBER((f).bytes_down),                                                  \
    NUMBER(((f).bytes_up + (f).bytes_down) / ((f).upload + (f).download - (f).staging))
/* clang-format on */

#endif
