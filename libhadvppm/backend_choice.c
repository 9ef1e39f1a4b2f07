/* From a back end's name to a running back end. */
#include "cpu_backend.h"
#include "cpu_choice.h"
#include "error.h"
#include "gpu_loader.h"
#include "solver.h"
#include "threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const size_t DEFAULT_DEVICE_MEMORY = (size_t)256 << 20;

/* -1 unless the text is just a small whole number. */
static int32_t parse_index(const char *text) {
    const size_t digits = strspn(text, "0123456789");
    return digits >= 1 && digits <= 9 && !text[digits] ? (int32_t)strtol(text, NULL, 10) : -1;
}

static int32_t launcher_node_rank(void) {
    /* Slurm's comes last: under mpirun it holds the rank of the launcher's daemon. */
    static const char *const VARIABLES[] = {"OMPI_COMM_WORLD_LOCAL_RANK",
                                            "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                            "SLURM_LOCALID"};
    for (size_t n = 0; n < sizeof VARIABLES / sizeof *VARIABLES; n++) {
        const char *value = getenv(VARIABLES[n]);
        if (value && parse_index(value) >= 0)
            return parse_index(value);
    }
    return 0;
}

static hadvppm_status open_cpu(hadvppm_solver *solver, const char *name,
                               const backend_settings *settings) {
    solver->kernels = hadvppm_find_kernels(name);
    if (!solver->kernels)
        return hadvppm_fail(HADVPPM_NO_BACKEND,
                            "back end %s does not run on this processor; \"cpu\" chooses %s", name,
                            hadvppm_find_kernels("cpu")->name);
    RETURN_ON_FAILURE(hadvppm_create_cpu_backend(&solver->state, solver->kernels, &solver->grid,
                                                 settings, &solver->names));
    solver->backend = &hadvppm_cpu_backend;
    return HADVPPM_OK;
}

static hadvppm_status open_gpu(hadvppm_solver *solver, gpu_vendor vendor,
                               const backend_settings *settings) {
    const backend *gpu = NULL;
    RETURN_ON_FAILURE(hadvppm_load_gpu_backend(vendor, &gpu));
    RETURN_ON_FAILURE(gpu->create(&solver->state, &solver->grid, settings, &solver->names));
    solver->backend = gpu;
    return HADVPPM_OK;
}

static hadvppm_status open_best(hadvppm_solver *solver, const backend_settings *settings) {
    char earlier_error[LONGEST_MESSAGE];
    (void)snprintf(earlier_error, sizeof earlier_error, "%s", hadvppm_last_error());
    for (gpu_vendor vendor = 0; vendor < GPU_VENDORS && !solver->backend; vendor++)
        if (hadvppm_gpu_may_be_present(vendor))
            (void)open_gpu(solver, vendor, settings);
    /* A GPU that was passed over is no failure. */
    (void)hadvppm_fail(HADVPPM_OK, "%s", earlier_error);
    return solver->backend ? HADVPPM_OK : open_cpu(solver, "cpu", settings);
}

/* Takes "cuda" or "cuda:N". */
static bool parse_gpu_name(const char *name, gpu_vendor vendor, int32_t *device) {
    const size_t length = strlen(hadvppm_gpu_names[vendor]);
    if (strncmp(name, hadvppm_gpu_names[vendor], length) != 0)
        return false;
    *device = name[length] == ':' ? parse_index(name + length + 1) : -1;
    return !name[length] || *device >= 0;
}

hadvppm_status hadvppm_open_backend(hadvppm_solver *solver, const hadvppm_options *options) {
    backend_settings settings = {
        .threads = hadvppm_thread_count(options->threads),
        .device = -1,
        .node_rank = options->node_rank ? options->node_rank - 1 : launcher_node_rank(),
        .device_memory = options->device_memory ? options->device_memory : DEFAULT_DEVICE_MEMORY,
        .no_overlap = options->flags & HADVPPM_NO_OVERLAP,
        .scratch_halos = options->flags & HADVPPM_SCRATCH_HALOS,
    };
    const bool named = options->backend && *options->backend;
    const char *name = named ? options->backend : getenv("HADVPPM_BACKEND");
    if (!name || !*name || strcmp(name, "auto") == 0)
        return open_best(solver, &settings);
    if (hadvppm_is_cpu_name(name))
        return open_cpu(solver, name, &settings);
    for (gpu_vendor vendor = 0; vendor < GPU_VENDORS; vendor++)
        if (parse_gpu_name(name, vendor, &settings.device))
            return open_gpu(solver, vendor, &settings);
    return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                        "unknown back end \"%.100s\"%s; use auto, cpu, avx512, avx2, sse2, neon, "
                        "scalar, cuda, cuda:N, hip or hip:N",
                        name, named ? "" : " in HADVPPM_BACKEND");
}
