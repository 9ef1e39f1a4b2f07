/* The step-file reader and writer. The format is in docs/architecture.md. */
#include "backend.h"
#include "sized.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "step files are little-endian");

static const char MAGIC[8] = {'H', 'A', 'D', 'V', 'S', 'T', 'E', 'P'};
enum { FORMAT_VERSION = 1 };

typedef struct {
    char magic[sizeof MAGIC];
    int32_t version, nx, ny, nz, species, halo[4], mass_map_power, flush_to_zero, has_result;
    float dt, dy;
} header;

/* The arrays after the header, in order. */
enum { SUBSTEPS, DX, MAP_SCALE, DEPTH, U, V, CONC, RESULT, MASS, ARRAYS };

static bool is_flag(int32_t value) { return value == 0 || value == 1; }

/* Gives each array's size and the total, or says what is wrong with the header. */
static const char *lay_out(const header *h, size_t bytes[ARRAYS], size_t *total) {
    if (h->nx < 4 || h->ny < 4 || h->nz < 1 || h->species < 0)
        return "nx, ny, nz or species is too small";
    if (h->halo[WEST] < 0 || h->halo[EAST] < 0 || h->halo[SOUTH] < 0 || h->halo[NORTH] < 0)
        return "a halo is negative";
    if (h->mass_map_power < 0 || h->mass_map_power > 2)
        return "mass_map_power is not 0, 1 or 2";
    if (!is_flag(h->flush_to_zero) || !is_flag(h->has_result))
        return "flush_to_zero or has_result is not 0 or 1";
    const size_t cells = (size_t)h->nx * (size_t)h->ny, species = (size_t)h->species;
    if (cells > PTRDIFF_MAX / ARRAYS / sizeof(float) / (size_t)h->nz / (species + 1))
        return "the sizes overflow";
    bytes[SUBSTEPS] = h->nz * sizeof(int32_t);
    bytes[DX] = h->ny * sizeof(float);
    bytes[MAP_SCALE] = cells * sizeof(float);
    bytes[DEPTH] = bytes[U] = bytes[V] = bytes[MAP_SCALE] * h->nz;
    bytes[CONC] = bytes[DEPTH] * species;
    bytes[RESULT] = h->has_result ? bytes[CONC] : 0;
    bytes[MASS] = h->has_result ? species * MASSES_PER_SPECIES * sizeof(double) : 0;
    *total = 0;
    for (int n = 0; n < ARRAYS; n++)
        *total += bytes[n];
    return NULL;
}

static hadvppm_status system_failure(const char *action, const char *path) {
    const int cause = errno;
    return hadvppm_fail(cause == ENOMEM ? HADVPPM_NO_MEMORY : HADVPPM_BAD_ARGUMENT,
                        "cannot %s %s: %s", action, path, strerror(cause));
}

static hadvppm_status read_header(FILE *in, const char *path, header *h, size_t bytes[ARRAYS],
                                  size_t *total) {
    struct stat file;
    if (fstat(fileno(in), &file) != 0)
        return system_failure("read", path);
    if (!S_ISREG(file.st_mode))
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s is not a regular file", path);
    const size_t got = fread(h, 1, sizeof *h, in);
    if (memcmp(h->magic, MAGIC, got < sizeof MAGIC ? got : sizeof MAGIC) != 0)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "%s is not a step file: it does not begin with HADVSTEP", path);
    if (got < sizeof *h)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s is truncated: it has only %zu bytes", path,
                            got);
    if (h->version != FORMAT_VERSION)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "%s has format version %d; hadvppm " HADVPPM_VERSION
                            " reads version %d, little-endian",
                            path, h->version, FORMAT_VERSION);
    const char *fault = lay_out(h, bytes, total);
    if (fault)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s is corrupt: %s", path, fault);
    const size_t expected = sizeof *h + *total, actual = (size_t)file.st_size;
    if (actual != expected)
        return hadvppm_fail(
            HADVPPM_BAD_ARGUMENT, "%s is %s: it has %zu bytes, and its header describes %zu", path,
            actual < expected ? "truncated or corrupt" : "corrupt", actual, expected);
    return HADVPPM_OK;
}

static hadvppm_status read_open_file(FILE *in, const char *path, hadvppm_step_file **file) {
    header h = {0};
    size_t bytes[ARRAYS] = {0}, total = 0;
    RETURN_ON_FAILURE(read_header(in, path, &h, bytes, &total));
    /* One block holds the struct and then the arrays, the last of which are doubles. */
    const size_t padding = total % sizeof(double);
    hadvppm_step_file *step = malloc(sizeof *step + padding + total);
    if (!step)
        return hadvppm_fail(HADVPPM_NO_MEMORY, "out of memory for the %zu bytes of %s", total,
                            path);
    char *next = (char *)(step + 1) + padding;
    if (fread(next, 1, total, in) != total) {
        free(step);
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "cannot read %s to its end", path);
    }
    const void *arrays[ARRAYS];
    for (int n = 0; n < ARRAYS; next += bytes[n++])
        arrays[n] = n < RESULT || h.has_result ? next : NULL;
    *step = (hadvppm_step_file){
        .size = sizeof *step,
        .nx = h.nx,
        .ny = h.ny,
        .nz = h.nz,
        .species = h.species,
        .mass_map_power = h.mass_map_power,
        .flush_to_zero = h.flush_to_zero,
        .dt = h.dt,
        .dy = h.dy,
        .substeps = arrays[SUBSTEPS],
        .dx = arrays[DX],
        .map_scale = arrays[MAP_SCALE],
        .depth = arrays[DEPTH],
        .u = arrays[U],
        .v = arrays[V],
        .conc = arrays[CONC],
        .result = arrays[RESULT],
        .boundary_mass = arrays[MASS],
    };
    memcpy(step->halo, h.halo, sizeof h.halo);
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
static bool write_contents(FILE *out, const header *h, const void *const arrays[ARRAYS],
                           const size_t bytes[ARRAYS]) {
    static const float ONE = 1.0f;
    (void)fwrite(h, sizeof *h, 1, out);
    for (int n = 0; n < ARRAYS; n++)
        if (arrays[n])
            (void)fwrite(arrays[n], 1, bytes[n], out);
        else
            for (size_t byte = 0; byte < bytes[n]; byte += sizeof ONE)
                (void)fwrite(&ONE, sizeof ONE, 1, out);
    const bool written = !ferror(out);
    return fclose(out) == 0 && written;
}

/* By way of a file beside it, so that a full disk costs no earlier file. */
static hadvppm_status replace_file(const char *path, const header *h,
                                   const void *const arrays[ARRAYS], const size_t bytes[ARRAYS]) {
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
    if (write_contents(out, h, arrays, bytes) && rename(draft, destination) == 0)
        return HADVPPM_OK;
    const hadvppm_status status = system_failure("write", path);
    (void)remove(draft);
    return status;
}

hadvppm_status hadvppm_step_file_write(const char *path, const hadvppm_step_file *file) {
    static const char *const NAMES[ARRAYS] = {"substeps", "dx",   "map_scale", "depth",        "u",
                                              "v",        "conc", "result",    "boundary_mass"};
    REQUIRE_POINTER(path);
    REQUIRE_POINTER(file);
    hadvppm_step_file f;
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_step_file, boundary_mass, &f, file));
    header h = {
        .version = FORMAT_VERSION,
        .nx = f.nx,
        .ny = f.ny,
        .nz = f.nz,
        .species = f.species,
        .mass_map_power = f.mass_map_power,
        .flush_to_zero = f.flush_to_zero,
        .has_result = f.result != NULL,
        .dt = f.dt,
        .dy = f.dy,
    };
    memcpy(h.magic, MAGIC, sizeof MAGIC);
    memcpy(h.halo, f.halo, sizeof h.halo);
    const void *const arrays[ARRAYS] = {f.substeps, f.dx,   f.map_scale, f.depth,        f.u,
                                        f.v,        f.conc, f.result,    f.boundary_mass};
    size_t bytes[ARRAYS], total;
    const char *fault = lay_out(&h, bytes, &total);
    if (fault)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "cannot write %s: %s", path, fault);
    for (int n = 0; n < ARRAYS; n++)
        if (!arrays[n] && bytes[n] && n != MAP_SCALE)
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "cannot write %s: %s is a null pointer", path,
                                NAMES[n]);
    return replace_file(path, &h, arrays, bytes);
}
