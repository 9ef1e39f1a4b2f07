#include "backend_choice.h"

#include "common/launcher.h"
#include "cpu/backend.h"
#include "cpu/choice.h"
#include "cpu/threads.h"
#include "fastest.h"
#include "gpu_loader.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const size_t DEFAULT_DEVICE_MEMORY = (size_t)256 << 20;

typedef struct {
    char text[101];
} plain_name;

/* Gives the name in lower case, without the blanks or line ends that a job script may leave. */
static plain_name as_plain(const char *given) {
    static const char BLANKS[] = " \t\r\n";
    plain_name name = {""};
    if (!given)
        return name;
    given += strspn(given, BLANKS);
    size_t length = strlen(given);
    while (length > 0 && strchr(BLANKS, given[length - 1]))
        length--;
    for (size_t n = 0; n < length && n < sizeof name.text - 1; n++) /* tolower follows the locale */
        name.text[n] = (char)(given[n] >= 'A' && given[n] <= 'Z' ? given[n] - 'A' + 'a' : given[n]);
    return name;
}

static line_solver *line_of(const char *name) {
    kernel_table kernels;
    return hadvppm_find_kernels(name, &kernels) ? kernels.horizontal.line : NULL;
}

line_solver *hadvppm_default_line(void) {
    static line_solver *_Atomic chosen;
    line_solver *line = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (!line) {
        const plain_name name = as_plain(getenv("HADVPPM_BACKEND"));
        line = line_of(name.text) ? line_of(name.text) : line_of("cpu");
        atomic_store_explicit(&chosen, line, memory_order_relaxed);
    }
    return line;
}

hadvppm_status hadvppm_open_cpu(hadvppm_solver *solver, open_backend *cpu) {
    return create_backend(&hadvppm_cpu_backend, &solver->grid, &solver->settings, cpu);
}

static hadvppm_status open_gpu(hadvppm_solver *solver, gpu_vendor vendor) {
    return hadvppm_open_gpu(vendor, &solver->grid, &solver->settings, &solver->chosen);
}

static void try_gpu(hadvppm_solver *solver, gpu_vendor vendor) {
    const bool driver_is_there = hadvppm_gpu_driver_is_there(vendor);
    if (vendor == HIP && !driver_is_there) /* loading its runtime takes 30 ms */
        return;
    solver->chosen.names = (backend_names){.backend = ""};
    if (open_gpu(solver, vendor) == HADVPPM_OK)
        return;
    const bool found_a_device = *solver->chosen.names.backend;
    const size_t used = strlen(solver->reason);
    if (driver_is_there || found_a_device)
        (void)snprintf(solver->reason + used, sizeof solver->reason - used,
                       "%s%s was passed over: %s", used ? "; " : "", hadvppm_gpu_names[vendor],
                       hadvppm_message());
}

static hadvppm_status open_best(hadvppm_solver *solver) {
    char earlier_error[LONGEST_MESSAGE];
    (void)snprintf(earlier_error, sizeof earlier_error, "%s", hadvppm_message());
    for (gpu_vendor vendor = 0; vendor < GPU_VENDORS && !solver->chosen.calls; vendor++)
        try_gpu(solver, vendor);
    /* A GPU that was passed over is no failure. */
    (void)hadvppm_fail(HADVPPM_OK, "%s", earlier_error);
    return solver->chosen.calls ? HADVPPM_OK : hadvppm_open_cpu(solver, &solver->chosen);
}

static hadvppm_status open_fastest(hadvppm_solver *solver) {
    RETURN_ON_FAILURE(open_best(solver));
    if (!is_gpu(&solver->chosen))
        return HADVPPM_OK;
    RETURN_ON_FAILURE(hadvppm_open_cpu(solver, &solver->spare_cpu));
    hadvppm_begin_race(solver);
    return HADVPPM_OK;
}

/* Takes "cuda" or "cuda:N". */
static bool parse_gpu_name(const char *name, gpu_vendor vendor, int32_t *device) {
    const size_t length = strlen(hadvppm_gpu_names[vendor]);
    if (strncmp(name, hadvppm_gpu_names[vendor], length) != 0)
        return false;
    *device = name[length] == ':' ? parse_index(name + length + 1) : -1;
    return !name[length] || *device >= 0;
}

static hadvppm_status refuse_name(const char *name, const char *source) {
    return hadvppm_fail(
        HADVPPM_BAD_ARGUMENT,
        "unknown back end \"%s\"%s; use auto, fastest, cpu, avx512, avx2, sse2, neon, "
        "scalar, cuda, cuda:N, hip or hip:N",
        name, source);
}

hadvppm_status hadvppm_choose_instruction_set(const char *given, const char **chosen) {
    const plain_name asked = as_plain(given);
    const plain_name name = *asked.text ? asked : as_plain(getenv("HADVPPM_BACKEND"));
    int32_t device = 0;
    bool widest = !*name.text || !strcmp(name.text, "auto") || !strcmp(name.text, "fastest");
    for (gpu_vendor vendor = 0; vendor < GPU_VENDORS; vendor++)
        widest |= parse_gpu_name(name.text, vendor, &device);
    if (!widest && !hadvppm_is_cpu_name(name.text))
        return refuse_name(name.text, *asked.text ? "" : " in HADVPPM_BACKEND");
    kernel_table kernels;
    *chosen = hadvppm_find_kernels(widest ? "cpu" : name.text, &kernels);
    return *chosen ? HADVPPM_OK
                   : hadvppm_fail(HADVPPM_NO_BACKEND, "back end %s does not run on this processor",
                                  name.text);
}

static hadvppm_status open_named(hadvppm_solver *solver, const char *name, const char *source) {
    if (!*name || strcmp(name, "auto") == 0)
        return open_best(solver);
    if (strcmp(name, "fastest") == 0)
        return open_fastest(solver);
    if (hadvppm_is_cpu_name(name)) {
        backend_settings settings = solver->settings;
        settings.instruction_set = name;
        return create_backend(&hadvppm_cpu_backend, &solver->grid, &settings, &solver->chosen);
    }
    for (gpu_vendor vendor = 0; vendor < GPU_VENDORS; vendor++)
        if (parse_gpu_name(name, vendor, &solver->settings.device))
            return open_gpu(solver, vendor);
    return refuse_name(name, source);
}

hadvppm_status hadvppm_choose_backend(hadvppm_solver *solver, const hadvppm_options *options) {
    const int32_t node_rank = options->node_rank ? options->node_rank - 1 : launcher_node_rank();
    solver->settings = (backend_settings){
        .instruction_set = "cpu",
        .threads = hadvppm_thread_count(options->threads),
        .device = -1,
        .node_rank = node_rank > 0 ? node_rank : 0,
        .device_memory = options->device_memory ? options->device_memory : DEFAULT_DEVICE_MEMORY,
        .no_overlap = options->flags & HADVPPM_NO_OVERLAP,
        .scratch_halos = options->flags & HADVPPM_SCRATCH_HALOS,
    };
    const plain_name asked = as_plain(options->backend);
    const plain_name name = *asked.text ? asked : as_plain(getenv("HADVPPM_BACKEND"));
    RETURN_ON_FAILURE(open_named(solver, name.text, *asked.text ? "" : " in HADVPPM_BACKEND"));
    solver->in_use = &solver->chosen;
    line_solver *const own_line = line_of(solver->chosen.names.backend);
    solver->line = own_line ? own_line : hadvppm_default_line();
    return HADVPPM_OK;
}
