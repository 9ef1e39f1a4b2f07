/* hadvppm: advection (PPM) and diffusion for any model, and with the same bits as CAMx's.
 *
 * Layer 0 is at the ground, row 0 in the south and column 0 in the west. A call is refused if an
 * array that it writes overlaps another of its arrays. A call that fails changes nothing, unless
 * its comment says otherwise.
 *
 * Every struct begins with its own size. Structs gain fields only at the end, and zero is each
 * field's default, so zero a struct and then set what you need. */
#ifndef HADVPPM_H
#define HADVPPM_H

#include <stddef.h>
#include <stdint.h>

#define HADVPPM_VERSION_MAJOR 0
#define HADVPPM_VERSION_MINOR 2
#define HADVPPM_VERSION_PATCH 0

#ifdef __GNUC__
#define HADVPPM_API __attribute__((visibility("default")))
#else
#define HADVPPM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum { HADVPPM_MAX_SUBSTEPS = 1000 };

typedef struct hadvppm_solver hadvppm_solver;

typedef enum {
    HADVPPM_OK = 0,
    HADVPPM_BAD_ARGUMENT = 1, /* null pointer, bad size, bad grid, unknown option */
    HADVPPM_BAD_FLOW = 2,     /* unusable time step, sub-step count or weather */
    HADVPPM_NO_MEMORY = 3,
    HADVPPM_NO_BACKEND = 4, /* a known back end that this machine or build lacks */
    HADVPPM_DEVICE_ERROR = 5,
    HADVPPM_NOT_POSITIVE = 6 /* only under CAMx's rules; see hadvppm_advect_vertically */
} hadvppm_status;

typedef struct {
    size_t size;            /* sizeof this struct */
    int32_t nx, ny, nz;     /* cells, the boundary ring and halos included */
    int32_t halo[4];        /* west, east, south, north; 0 at the domain's edge */
    float dy;               /* m */
    const float *dx;        /* [ny], m */
    const float *map_scale; /* [ny][nx]; NULL means 1 */
    int32_t origin[2];      /* a subdomain's first column and row; used only in messages */
    int32_t periodic[2]; /* x, y; 1: no ring or halo, and the last face leads to the first cell */
} hadvppm_grid;

typedef struct {
    size_t size;
    const char *backend; /* NULL means $HADVPPM_BACKEND, or else "auto" */
    int32_t threads;     /* 0 means OpenMP's default */
    /* 0 gives the true mass through the sides. CAMx multiplies it by the map scale to the power 2
     * (up to 6.50) or 1 (from 7.10). Either of those also chooses HADVPPM_CAMX_RULES. */
    int32_t mass_map_power;
    size_t device_memory; /* bytes of batch buffers on a GPU, at most; 0 means 256 MiB */
    int32_t node_rank;    /* 1 + this process's rank on its node; 0 asks the MPI launcher */
    int32_t flags;        /* any of those below */
} hadvppm_options;

enum {
    HADVPPM_NO_OVERLAP = 1,    /* a GPU's copies and kernels take turns, for measuring them */
    HADVPPM_SCRATCH_HALOS = 2, /* only owned cells are wanted; halo cells may end up stale */
    HADVPPM_WIDE_TALLIES = 4,  /* top and deposited mass in float64, as in CAMx 5.41 and 6.00 */
    /* CAMx's arithmetic, bit for bit, with its shortcuts and its leniency. It is for reproducing
     * CAMx; without it, the results are right for any model. */
    HADVPPM_CAMX_RULES = 8
};

enum {
    HADVPPM_ORDER_DEFAULT = 0, /* alternating, but xy with given sub-steps or CAMx's rules */
    HADVPPM_ORDER_YX = 1,
    HADVPPM_ORDER_X = 2,           /* v may be NULL */
    HADVPPM_ORDER_Y = 3,           /* u may be NULL */
    HADVPPM_ORDER_ALTERNATING = 4, /* x y, y x, x y, ...; this keeps a long dt accurate */
    HADVPPM_ORDER_XY = 5           /* all sub-steps in x, then all in y, as in CAMx */
};

typedef struct {
    size_t size;
    float dt;                   /* s */
    const int32_t *substeps;    /* [nz]; NULL means enough to keep conc from going negative */
    const float *u, *v, *depth; /* [nz][ny][nx]; m/s, m/s, m */
    int32_t order;              /* one of those above */
    int32_t reserved;
} hadvppm_flow;

/* ---- Stepping ---- */

/* Copies the grid. Sets *solver to NULL when it fails. */
HADVPPM_API hadvppm_status hadvppm_init(hadvppm_solver **solver, const hadvppm_grid *grid,
                                        const hadvppm_options *options /* may be NULL */);

/* A refused step changes nothing; only after HADVPPM_DEVICE_ERROR is conc undefined.
 * boundary_mass is [species][west, east, south, north][in, out], overwritten, and may be NULL. */
HADVPPM_API hadvppm_status hadvppm_step(hadvppm_solver *solver,
                                        const hadvppm_flow *flow /* NULL: the prepared one */,
                                        float *conc /* [species][nz][ny][nx], in place */,
                                        int32_t species, double *boundary_mass);

/* Tracers say where a pollutant came from. Each takes its fraction of its class's flux, which is a
 * weighted sum of the species' fluxes. */
typedef struct {
    size_t size;
    float *values; /* [class_start[classes]][nz][ny][nx], in place */
    /* [classes + 1]: each class's first tracer, from 0, and then the count of tracers. */
    const int32_t *class_start;
    const float *weight; /* [classes][species] */
    int32_t classes;
    int32_t reserved;
} hadvppm_tracers;

/* hadvppm_step, with the same results for conc. Tracers keep it on the CPU. */
HADVPPM_API hadvppm_status hadvppm_step_with_tracers(
    hadvppm_solver *solver, const hadvppm_flow *flow, float *conc, int32_t species,
    double *boundary_mass, const hadvppm_tracers *tracers /* may be NULL */);

/* Waits for a started step, and unpins what is still pinned. */
HADVPPM_API void hadvppm_finalize(hadvppm_solver *solver /* may be NULL */);

/* Optional: check a flow and make ready for it once, then step any number of arrays with it.
 * Its arrays must stay unchanged while it is in use. */
HADVPPM_API hadvppm_status hadvppm_prepare(hadvppm_solver *solver, const hadvppm_flow *flow,
                                           int32_t *substeps_used /* [nz]; may be NULL */);

/* CAMx's own call for one line, always under its rules, so it takes any Courant number. conc and
 * inv_area (B) hold n values, and at least 4; wind, face_area (A) and flux (F) hold n - 1. */
HADVPPM_API hadvppm_status hadvppm_line(int32_t n, float dt, float size, float *conc,
                                        const float *wind, const float *inv_area,
                                        const float *face_area, float *flux);

/* hadvppm_line with a solver's CPU back end, for comparing them. The solver is only read. */
HADVPPM_API hadvppm_status hadvppm_line_on(const hadvppm_solver *solver, int32_t n, float dt,
                                           float size, float *conc, const float *wind,
                                           const float *inv_area, const float *face_area,
                                           float *flux);

/* hadvppm_step in two halves. The start returns after the checks, and its arrays are borrowed
 * until the wait; the solver takes no other work between them. CPU back ends finish inside the
 * start. With no step started, the wait does nothing. */
HADVPPM_API hadvppm_status hadvppm_start(hadvppm_solver *solver, const hadvppm_flow *flow,
                                         float *conc, int32_t species, double *boundary_mass);
HADVPPM_API hadvppm_status hadvppm_wait(hadvppm_solver *solver);

/* ---- Vertical advection and diffusion: on the CPU, whatever the back end ---- */

typedef struct {
    size_t size;
    float dt;                 /* s */
    int32_t ppm;              /* 0: implicit; 1: PPM */
    const int32_t *skip;      /* [ny][nx]; a column that is not 0 is left alone; NULL means none */
    const float *depth;       /* [nz][ny][nx], m, at the start of the step */
    const float *entrainment; /* [nz][ny][nx], m/s, downward through each layer's top */
    const float *dilution;    /* [nz][ny][nx], m/s, the rate at which each layer deepens */
} hadvppm_vertical_flow;

/* top_mass is [species][in, out], overwritten, and may be NULL. Under CAMx's rules the implicit
 * method fails where CAMx stops, with HADVPPM_NOT_POSITIVE: conc then holds the failed result, and
 * the message names the first cell that is not above zero. */
HADVPPM_API hadvppm_status hadvppm_advect_vertically(hadvppm_solver *solver,
                                                     const hadvppm_vertical_flow *flow, float *conc,
                                                     int32_t species,
                                                     const float *above /* [species][ny][nx] */,
                                                     double *top_mass);

typedef struct {
    size_t size;
    float dt;                                    /* s */
    const int32_t *skip;                         /* as in hadvppm_vertical_flow */
    const float *depth, *pressure, *temperature; /* [nz][ny][nx]; m, hPa or Pa, K */
    const float *kx, *ky, *kz;                   /* [nz][ny][nx], m2/s; east, north and top faces */
} hadvppm_mixing;

typedef struct {
    size_t size;
    const float *velocity; /* [species][ny][nx], m/s */
    /* [planes][ny][nx]; may be NULL. It gains 0.01 times what lands on a square metre, which is
     * CAMx's unit: mol/ha for a conc in umol/m3. */
    float *field;
    const int32_t *plane; /* [species]; each one's own plane of field, or -1 for none */
    double *mass;         /* [species], overwritten; may be NULL */
    int32_t planes;       /* of field, to check plane against; 0 means as many as plane names */
    int32_t reserved;
} hadvppm_deposition;

/* Vertical diffusion, then horizontal. */
HADVPPM_API hadvppm_status hadvppm_diffuse(hadvppm_solver *solver, const hadvppm_mixing *mixing,
                                           float *conc, int32_t species,
                                           const hadvppm_deposition *deposition /* may be NULL */);

/* Each is carried as its species is, may have either sign, and adds to no mass. */
typedef struct {
    size_t size;
    int32_t count;      /* for each species */
    float *values;      /* [species][count][nz][ny][nx], in place */
    const float *above; /* [species][count][ny][nx]; for advection only */
} hadvppm_sensitivities;

/* The two calls above, with sensitivities, which may be NULL. */
HADVPPM_API hadvppm_status hadvppm_advect_vertically_with_sensitivities(
    hadvppm_solver *solver, const hadvppm_vertical_flow *flow, float *conc, int32_t species,
    const float *above, double *top_mass, const hadvppm_sensitivities *sensitivities);
HADVPPM_API hadvppm_status hadvppm_diffuse_with_sensitivities(
    hadvppm_solver *solver, const hadvppm_mixing *mixing, float *conc, int32_t species,
    const hadvppm_deposition *deposition, const hadvppm_sensitivities *sensitivities);

/* ---- A whole step through a model's weather: on the CPU, whatever the back end ---- */

/* The weather at one time. The vertical wind follows from the air's mass, so none is given. */
typedef struct {
    size_t size;
    const float *u, *v;   /* [nz][ny][nx], m/s, on each cell's east and north face */
    const float *depth;   /* [nz][ny][nx], m */
    const float *density; /* [nz][ny][nx], of the air, in any unit */
} hadvppm_weather;

typedef struct {
    size_t size;
    float dt;               /* s; the call takes as many sub-steps as it needs */
    int32_t concentrations; /* 0: the field holds mixing ratios; 1: it holds concentrations */
    const hadvppm_weather *start, *end; /* an end of NULL means that the weather is steady */

    /* Each of the rest may be NULL. */
    const float *above;               /* [species][ny][nx]; NULL means the highest layer's values */
    const float *kx, *ky, *kz;        /* [nz][ny][nx], m2/s; east, north and top faces */
    const float *deposition_velocity; /* [species][ny][nx], m/s */
} hadvppm_transport_step;

/* A mass is a mixing ratio times density times m3, or a concentration times m3. */
typedef struct {
    size_t size;
    /* Each is overwritten, and may be NULL. */
    double *sides;     /* [species][west, east, south, north][in, out] */
    double *top;       /* [species][in, out] */
    double *deposited; /* [species] */
    int32_t substeps;  /* the call sets it */
    int32_t reserved;
} hadvppm_budget;

/* Advects in three dimensions, mixes and deposits. The field must be zero or more. Its boundary
 * ring says what flows in, and never changes. */
HADVPPM_API hadvppm_status hadvppm_transport(hadvppm_solver *solver,
                                             const hadvppm_transport_step *step,
                                             float *field /* [species][nz][ny][nx], in place */,
                                             int32_t species,
                                             hadvppm_budget *budget /* may be NULL */);

/* ---- Asking ---- */

HADVPPM_API const char *hadvppm_version(void);    /* such as "1.0.0" */
HADVPPM_API const char *hadvppm_last_error(void); /* this thread's latest failure */

/* The back end in use, such as "avx512" or "cuda:0". */
HADVPPM_API const char *hadvppm_backend(const hadvppm_solver *solver);
/* Why that one, if "auto" passed over a GPU that is there; or else "". */
HADVPPM_API const char *hadvppm_backend_reason(const hadvppm_solver *solver);
/* What it runs on, such as "CPU, 4 threads" or a GPU's name. */
HADVPPM_API const char *hadvppm_device_name(const hadvppm_solver *solver);
/* 1 if it runs on a GPU, else 0. */
HADVPPM_API int32_t hadvppm_on_gpu(const hadvppm_solver *solver);
/* 1 if this thread flushes subnormal numbers to zero, else 0. */
HADVPPM_API int32_t hadvppm_flushes_subnormals(void);

typedef struct {
    size_t size;
    double upload, kernels, download; /* s, each summed over batches, which overlap */
    double wall;                      /* s, from the call to the end of the work */
    uint64_t bytes_uploaded, bytes_downloaded;
    double staging;   /* s; the part of upload and download that copies through pinned buffers */
    char backend[24]; /* the one that did this call */
} hadvppm_timings;

/* Of the last finished step. On a GPU, all but the wall time of hadvppm_prepare counts towards the
 * step after it. Set timings->size first. */
HADVPPM_API hadvppm_status hadvppm_last_timings(const hadvppm_solver *solver,
                                                hadvppm_timings *timings);

/* ---- GPUs ---- */

/* Registers a long-lived host array for direct transfer. Unpin it before freeing it.
 * Both calls do nothing on a CPU back end. */
HADVPPM_API hadvppm_status hadvppm_pin(hadvppm_solver *solver, const void *array, size_t bytes);
HADVPPM_API hadvppm_status hadvppm_unpin(hadvppm_solver *solver, const void *array);

/* 1 if the array is in a GPU's own memory, else 0. It asks only the runtimes that some solver of
 * this process has opened. Calls that need an array on the host refuse such a one. */
HADVPPM_API int32_t hadvppm_in_device_memory(const void *array);

/* The calls below need a GPU back end. */

/* As hadvppm_step and hadvppm_prepare, with u, v, depth and conc in the solver's GPU's memory;
 * substeps and boundary_mass stay on the host. The work is queued on stream (a cudaStream_t or
 * hipStream_t; NULL is the default stream), and is done when the call returns. */
HADVPPM_API hadvppm_status hadvppm_step_device(hadvppm_solver *solver, const hadvppm_flow *flow,
                                               float *conc, int32_t species, double *boundary_mass,
                                               void *stream);
HADVPPM_API hadvppm_status hadvppm_prepare_device(hadvppm_solver *solver, const hadvppm_flow *flow,
                                                  int32_t *substeps_used, void *stream);

/* Device memory, for programs with no GPU runtime of their own. Free it before finalising. */
HADVPPM_API hadvppm_status hadvppm_device_alloc(hadvppm_solver *solver, size_t bytes,
                                                void **memory);
HADVPPM_API hadvppm_status hadvppm_device_free(hadvppm_solver *solver, void *memory);

typedef struct {
    size_t size;
    void *to; /* host or device */
    const void *from;
    size_t bytes;
} hadvppm_copy;

/* The runtime's bare copy. Like cudaMemcpy, it follows the work on the default stream, and is done
 * when the call returns. A second copy runs at the same time. */
HADVPPM_API hadvppm_status hadvppm_device_copy(hadvppm_solver *solver, const hadvppm_copy *first,
                                               const hadvppm_copy *second /* may be NULL */);

/* ---- Step files: one call's inputs, and optionally its results ---- */

enum { HADVPPM_HORIZONTAL_ADVECTION = 0, HADVPPM_VERTICAL_ADVECTION = 1, HADVPPM_DIFFUSION = 2 };

typedef struct {
    size_t size;
    int32_t nx, ny, nz, species;
    int32_t halo[4];
    int32_t mass_map_power;
    int32_t flush_to_zero; /* 1 if the step ran with subnormals flushed */
    float dt, dy;
    const int32_t *substeps;     /* [nz] */
    const float *dx;             /* [ny] */
    const float *map_scale;      /* [ny][nx]; NULL is written as 1 */
    const float *depth, *u, *v;  /* [nz][ny][nx] */
    const float *conc;           /* [species][nz][ny][nx], before the step */
    const float *result;         /* conc after the step; NULL if there is none */
    const double *boundary_mass; /* [species][4][2]; goes with result */

    /* Arrays that the stage does not use are not written, and are read as NULL. */
    int32_t stage; /* one of those above */
    int32_t order; /* the one that the step took; as the counts are given, the default is xy */
    int32_t periodic[2];
    int32_t ppm, wide_tallies;           /* 0 or 1 */
    int32_t deposition_planes;           /* 0 if there is no field */
    int32_t camx_rules;                  /* 1 if the call ran under HADVPPM_CAMX_RULES */
    const int32_t *skip;                 /* [ny][nx]; may be NULL */
    const float *entrainment, *dilution; /* [nz][ny][nx] */
    const float *above;                  /* [species][ny][nx] */
    const double *top_mass;              /* [species][2]; may be NULL */
    const float *pressure, *temperature, *kx, *ky, *kz; /* [nz][ny][nx] */
    const float *deposition_velocity;          /* [species][ny][nx]; NULL if nothing is deposited */
    const int32_t *deposition_plane;           /* [species] */
    const float *deposited, *deposited_result; /* [deposition_planes][ny][nx], before and after */
    const double *deposited_mass;              /* [species]; may be NULL */
} hadvppm_step_file;

/* Sets *file to NULL when it fails. */
HADVPPM_API hadvppm_status hadvppm_step_file_read(const char *path, hadvppm_step_file **file);
HADVPPM_API void hadvppm_step_file_free(hadvppm_step_file *file /* from the reader, or NULL */);
/* A failed write leaves what was at path as it was. */
HADVPPM_API hadvppm_status hadvppm_step_file_write(const char *path, const hadvppm_step_file *file);

#ifdef __cplusplus
}
#endif

#endif
