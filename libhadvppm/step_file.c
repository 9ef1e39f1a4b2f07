/* The step-file reader and writer. The format is in docs/step_files.md. */
#include "common/backend.h"
#include "common/sized.h"
#include "common/sweep_order.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "step_format.h"

static const void *array_in(const hadvppm_step_file *step, stored_array array) {
    const void *pointer;
    memcpy(&pointer, (const char *)step + array.pointer, sizeof pointer);
    return pointer;
}

static hadvppm_status system_failure(const char *action, const char *path) {
    const int cause = errno;
    return hadvppm_fail(cause == ENOMEM ? HADVPPM_NO_MEMORY : HADVPPM_BAD_ARGUMENT,
                        "cannot %s %s: %s", action, path, strerror(cause));
}

static hadvppm_status read_header(FILE *in, const char *path, header *h) {
    struct stat file;
    if (fstat(fileno(in), &file) != 0)
        return system_failure("read", path);
    if (!S_ISREG(file.st_mode))
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s is not a regular file", path);
    size_t got = fread(h, 1, offsetof(header, stage), in);
    if (memcmp(h->magic, MAGIC, got < sizeof MAGIC ? got : sizeof MAGIC) != 0)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "%s is not a step file: it does not begin with HADVSTEP", path);
    if (got == offsetof(header, stage) && (h->version < 1 || h->version > NEWEST_VERSION))
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "%s has format version %d; hadvppm " HADVPPM_VERSION
                            " reads versions 1 to %d, little-endian",
                            path, h->version, NEWEST_VERSION);
    got += fread((char *)h + got, 1, header_bytes(h) - got, in);
    if (got < header_bytes(h))
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s is truncated: it has only %zu bytes", path,
                            got);
    const char *fault = fault_in(h);
    if (fault)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s is corrupt: %s", path, fault);
    const size_t expected = got + layout_of(h).array_bytes, actual = (size_t)file.st_size;
    if (actual != expected)
        return hadvppm_fail(
            HADVPPM_BAD_ARGUMENT, "%s is %s: it has %zu bytes, and its header describes %zu", path,
            actual < expected ? "truncated or corrupt" : "corrupt", actual, expected);
    return HADVPPM_OK;
}

/* The arrays go after the struct, each aligned for doubles. Returns the fault, if there is one. */
static const char *read_arrays(FILE *in, const header *h, const layout *all,
                               hadvppm_step_file *step) {
    *step = (hadvppm_step_file){.size = sizeof *step};
    COPY_SETTINGS(step, h);
    step->order = order_taken(step->order, false, step->camx_rules);
    /* Such a file says in this way too that it needs CAMx's rules. Its stage uses no power. */
    if (h->version < 3 && h->stage != HADVPPM_HORIZONTAL_ADVECTION && h->mass_map_power == 0)
        step->mass_map_power = 1;
    char *next = (char *)(step + 1);
    for (const stored_array *array = all->arrays; array < all->arrays + ARRAYS; array++) {
        if (fread(next, 1, array->bytes, in) != array->bytes)
            return "it cannot be read to its end";
        if (array->stored)
            memcpy((char *)step + array->pointer, &next, sizeof next);
        next += array->bytes + array->bytes % sizeof(double);
    }
    return fault_in_planes(step, h);
}

static hadvppm_status read_open_file(FILE *in, const char *path, hadvppm_step_file **file) {
    header h = {.camx_rules = 1};
    RETURN_ON_FAILURE(read_header(in, path, &h));
    const layout all = layout_of(&h);
    hadvppm_step_file *step = malloc(sizeof *step + all.array_bytes + ARRAYS * sizeof(float));
    if (!step)
        return hadvppm_fail(HADVPPM_NO_MEMORY, "out of memory for the %zu bytes of %s",
                            all.array_bytes, path);
    const char *fault = read_arrays(in, &h, &all, step);
    if (fault) {
        free(step);
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s is corrupt: %s", path, fault);
    }
    *file = step;
    return HADVPPM_OK;
}

hadvppm_status hadvppm_step_file_read(const char *path, hadvppm_step_file **file) {
    REQUIRE_POINTER(file);
    *file = NULL;
    REQUIRE_POINTER(path);
    FILE *in = fopen(path, "rb");
    if (!in)
        return system_failure("open", path);
    const hadvppm_status status = read_open_file(in, path, file);
    (void)fclose(in);
    return status;
}

void hadvppm_step_file_free(hadvppm_step_file *file) { free(file); }

/* Closes the file. */
static bool write_contents(FILE *out, const header *h, const hadvppm_step_file *step) {
    static const float ONE = 1.0f; /* for a map scale that is not given */
    const layout all = layout_of(h);
    (void)fwrite(h, sizeof *h, 1, out);
    for (const stored_array *array = all.arrays; array < all.arrays + ARRAYS; array++)
        if (array_in(step, *array))
            (void)fwrite(array_in(step, *array), 1, array->bytes, out);
        else
            for (size_t byte = 0; byte < array->bytes; byte += sizeof ONE)
                (void)fwrite(&ONE, sizeof ONE, 1, out);
    const bool written = !ferror(out);
    return fclose(out) == 0 && written;
}

/* By way of a file beside it, so that a full disk costs no earlier file. */
static hadvppm_status replace_file(const char *path, const header *h,
                                   const hadvppm_step_file *step) {
    static atomic_uint drafts;
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s is not a regular file", path);
    char target[PATH_MAX], draft[PATH_MAX + 32];
    const char *destination = realpath(path, target) ? target : path;
    (void)snprintf(draft, sizeof draft, "%s.%ld-%u.part", destination, (long)getpid(), drafts++);
    FILE *out = fopen(draft, "wbx");
    if (!out)
        return system_failure("write", path);
    if (write_contents(out, h, step) && rename(draft, destination) == 0)
        return HADVPPM_OK;
    const hadvppm_status status = system_failure("write", path);
    (void)remove(draft);
    return status;
}

hadvppm_status hadvppm_step_file_write(const char *path, const hadvppm_step_file *file) {
    REQUIRE_POINTER(path);
    REQUIRE_POINTER(file);
    hadvppm_step_file f;
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_step_file, boundary_mass, &f, file));
    const header h = header_for(&f);
    const char *fault = fault_in(&h) ? fault_in(&h) : fault_in_planes(&f, &h);
    if (fault)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "cannot write %s: %s", path, fault);
    const layout all = layout_of(&h);
    for (const stored_array *array = all.arrays; array < all.arrays + ARRAYS; array++)
        if (!array_in(&f, *array) && array->bytes &&
            array->pointer != offsetof(hadvppm_step_file, map_scale))
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "cannot write %s: %s is a null pointer", path,
                                array->name);
    return replace_file(path, &h, &f);
}
