#include "gpu/advection.h"

#include "common/fp_state.h"
#include "common/sweep_order.h"
#include "gpu/runtime/profiler.h"

#include <algorithm>

namespace {

// Keeps a launch under HIP's limit of 2^32 threads.
constexpr size_t MOST_GROUPS = size_t(1) << 23;
constexpr size_t MASS_BYTES = MASSES_PER_SPECIES * sizeof(double);

const KernelSet &callers_kernels() {
    return fp_flushes(fp_get()) ? flushing_subnormals::kernels() : keeping_subnormals::kernels();
}

} // namespace

Advection::Advection(const checked_grid &grid, Pipeline &pipeline)
    : grid(grid), pipeline(pipeline), flow(grid, pipeline) {
    // Left to its first launch, a kernel might find that the batch buffers had taken its memory.
    for (const KernelSet *set : {&keeping_subnormals::kernels(), &flushing_subnormals::kernels()})
        check(set->load(), "load its kernels");
    lengths = device_array<float>(grid.plane + grid.ny, "the grid");
    layers = device_array<Layer>(grid.nz, "the grid");
    host_layers = pinned_array<Layer>(grid.nz, "the grid");
    rows = pinned_array<row_min_max>(size_t(grid.ny) * grid.nz, "checking flows");
    on.grid = grid;
    on.grid.map_scale = lengths.get();
    on.grid.dx = lengths.get() + grid.plane;
    on.grid.least_map_scale = nullptr; // only the host reads it
    on.layers = layers.get();
    shape_sweep(X, grid.swept_rows, grid.nx);
    shape_sweep(Y, grid.swept_columns, grid.ny);
    flow.upload_constants(lengths.get(), grid.map_scale, grid.plane);
    flow.upload_constants(lengths.get() + grid.plane, grid.dx, grid.ny);
}

void Advection::shape_sweep(Direction direction, index_range lines, int32_t length) {
    const int32_t groups = (lines.end - lines.first + GROUP_LINES - 1) / GROUP_LINES;
    const int32_t faces = grid.periodic[direction] ? WRAP_FACES + length : length - 1;
    geometry[direction] =
        device_array<GroupGeometry>(size_t(grid.nz) * groups * faces, "the grid's geometry");
    on.sweeps[direction] = {lines, groups, length, faces, geometry[direction].get()};
}

DeviceGrid Advection::swept_grid() const {
    DeviceGrid swept = on;
    for (const Direction direction : {X, Y})
        if (!sweeps_axis(job.flow->order, direction))
            swept.sweeps[direction].groups = 0;
    return swept;
}

void Advection::scan_flow(const flow_fields &fields, const transport_job &coming,
                          row_min_max *result) {
    const ProfiledRange range("hadvppm check flow");
    const gpu_stream stream = pipeline.first_stream(coming.where);
    pipeline.timings = {};
    arrays = flow.bring(fields, stream);
    check(callers_kernels().scan_flow({on, arrays, fields.dt, rows.get(), fields.weigh_winds},
                                      stream),
          "check a flow");
    flow.timeline().mark(stream, &pipeline.timings.kernels);
    if (coming.species > 0) // so that the first upload does not wait for the checks
        begin_batches(coming);
    flow.finish();
    const size_t count = size_t(grid.ny) * grid.nz;
    std::copy_n(rows.get(), count, result);
    pipeline.timings.bytes_downloaded += count * sizeof *result;
    scanned = fields.serial;
}

const float *Advection::sample(const transport_job &coming, cell_samples cells) {
    const ProfiledRange range("hadvppm check conc");
    check_on_device("conc", coming.conc, pipeline.device);
    const size_t species = coming.species;
    if (species * cells.count > sample_room) {
        samples = pinned_array<float>(species * cells.count, "checking conc");
        sample_room = species * cells.count;
    }
    const gpu_stream stream = pipeline.first_stream(coming.where);
    check(callers_kernels().sample(
              {coming.conc, species, grid.plane * grid.nz, cells, samples.get()}, stream),
          "check conc");
    check(GPU(StreamSynchronize)(stream), "check conc");
    return samples.get();
}

void Advection::begin_batches(const transport_job &next) {
    const size_t groups = size_t(on.sweeps[X].groups) + on.sweeps[Y].groups;
    pipeline.begin(next.conc,
                   {size_t(next.species) * grid.nz, std::max<size_t>(MOST_GROUPS / groups, 1),
                    grid.plane * sizeof(float), groups * MASSES_PER_SWEEP * sizeof(double),
                    MASS_BYTES},
                   next.where);
}

void Advection::make_ready(const transport_job &next) {
    job = next;
    kernels = &callers_kernels();
    const bool just_scanned = job.flow_is_new && job.flow->serial == scanned;
    if (job.species == 0 || (just_scanned && pipeline.has_begun()))
        return;
    if (!has_geometry()) {
        arrays = flow.bring(*job.flow, pipeline.first_stream(job.where));
        flow.finish();
    }
    begin_batches(job);
}

void Advection::run() {
    if (job.species == 0)
        return;
    if (job.totals)
        std::fill_n(job.totals, size_t(job.species) * MASSES_PER_SPECIES, 0.0);
    const ProfiledRange range("hadvppm step");
    pipeline.run(*this);
}

void Advection::abandon(placement where) {
    pipeline.drain(where);
    flow.forget();
    pipeline.timings = {};
}

void Advection::queue_setup(gpu_stream stream) {
    if (has_geometry())
        return;
    const ProfiledRange range("hadvppm geometry");
    Layer *const sorted = host_layers.get();
    for (int32_t k = 0; k < grid.nz; k++)
        sorted[k] = {k, job.flow->substeps[k]};
    std::sort(sorted, sorted + grid.nz, [](Layer a, Layer b) { return a.substeps > b.substeps; });
    const size_t bytes = grid.nz * sizeof *sorted;
    check(queue_copy(layers.get(), sorted, bytes, stream), "load a flow");
    check(kernels->load_geometry({swept_grid(), arrays, job.flow->dt, nullptr, false}, stream),
          "load a flow");
    pipeline.timings.bytes_uploaded += bytes;
    geometry_of = job.flow->serial;
    geometry_by = kernels;
}

// The runs are the longest layer's. Another layer's are the same, until its sub-steps give out.
void Advection::queue_sweeps(const BatchArguments &batch, gpu_stream stream) {
    const Layer *const sorted = host_layers.get();
    int32_t done[DIRECTIONS] = {};
    FOR_SWEEP_RUNS(run, job.flow->order, sorted[0].substeps) {
        const auto unfinished = [&](Layer layer) { return layer.substeps > done[run.axis]; };
        const auto busy = int32_t(std::count_if(sorted, sorted + grid.nz, unfinished));
        const SweepArguments arguments = {batch, done[run.axis], run.substeps, 0};
        check(kernels->sweep(arguments, Direction(run.axis), busy, stream), "advect");
        done[run.axis] += run.substeps;
    }
}

void Advection::queue_kernels(const Batch &batch, gpu_stream stream) {
    const ProfiledRange range("hadvppm sweeps");
    const BatchArguments arguments = {swept_grid(),
                                      static_cast<float *>(batch.values),
                                      int32_t(batch.first % grid.nz),
                                      int32_t(batch.count),
                                      static_cast<double *>(batch.scratch),
                                      static_cast<double *>(batch.results)};
    queue_sweeps(arguments, stream);
    if (job.totals)
        check(kernels->sum_groups(arguments, stream), "sum the boundary mass");
}

void Advection::collect(const Batch &batch) {
    if (!job.totals)
        return;
    const double *mass = static_cast<const double *>(batch.results);
    for (size_t plane = batch.first; plane < batch.first + batch.count; plane++) {
        double *totals = job.totals + plane / grid.nz * MASSES_PER_SPECIES;
        for (size_t m = 0; m < MASSES_PER_SPECIES; m++, mass++)
            if (grid.at_edge[m / MASSES_PER_SIDE])
                totals[m] += *mass;
    }
    pipeline.timings.bytes_downloaded += batch.count * MASS_BYTES;
}
