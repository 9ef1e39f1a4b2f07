/* What the MPI launcher or the batch system says of this process. */
#ifndef HADVPPM_COMMON_LAUNCHER_H
#define HADVPPM_COMMON_LAUNCHER_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Gives -1 unless the text is just a small whole number. */
static inline int32_t parse_index(const char *text) {
    const size_t digits = strspn(text, "0123456789");
    return digits >= 1 && digits <= 9 && !text[digits] ? (int32_t)strtol(text, NULL, 10) : -1;
}

/* Gives this process's rank among all of its job's on this node, or -1 if nothing says. */
static inline int32_t launcher_node_rank(void) {
    /* Flux's and Slurm's come last: under another launcher they hold the rank of its daemon. */
    static const char *const VARIABLES[] = {
        "OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
        "PALS_LOCAL_RANKID",          "FLUX_TASK_LOCAL_ID",        "SLURM_LOCALID"};
    for (size_t n = 0; n < sizeof VARIABLES / sizeof *VARIABLES; n++) {
        const char *value = getenv(VARIABLES[n]);
        if (value && parse_index(value) >= 0)
            return parse_index(value);
    }
    return -1;
}

#endif
