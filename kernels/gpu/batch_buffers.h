// Decides how large a step's batches are, and holds their memory.
#pragma once

#include "kernels.h"
#include "resources.h"

#include <algorithm>

// One batch is on its way up, one or two are in the kernels, and one is on its way down.
constexpr size_t MOST_SLOTS = 4;

class BatchBuffers {
  public:
    struct Slot {
        double *strip_mass, *plane_mass, *host_mass;
        float *conc;
        char *host_conc;
    };

    BatchBuffers(const DeviceGrid &on, size_t limit)
        : limit(limit), affordable(limit), plane_bytes(on.grid.plane * sizeof(float)),
          strips(size_t(on.sweeps[X].strips) + on.sweeps[Y].strips) {}

    // Device arrays need room only for their boundary mass.
    void fit(size_t planes, bool on_device) {
        conc_bytes = on_device ? 0 : plane_bytes;
        if (device_bytes_per_plane() > limit)
            fail(HADVPPM_NO_MEMORY,
                 "one plane needs %zu bytes of batch buffers, but device_memory allows %zu; raise "
                 "it",
                 device_bytes_per_plane(), limit);
        for (size_t budget = affordable;; budget = device_need() / 2) {
            plan(planes, budget, on_device);
            try {
                allocate();
                affordable = budget;
                return;
            } catch (const Failure &failure) {
                if (failure.status != HADVPPM_NO_MEMORY || slots * batch_planes == 1)
                    throw;
            }
        }
    }

    Slot slot(size_t n) const {
        const size_t all = slots * batch_planes, first = n * batch_planes;
        // The doubles come first, for their alignment.
        auto *plane_mass = reinterpret_cast<double *>(device.get());
        auto *host_mass = reinterpret_cast<double *>(host.get());
        double *strip_mass = plane_mass + all * MASSES_PER_SPECIES;
        auto *conc = reinterpret_cast<float *>(strip_mass + all * strips * MASSES_PER_SWEEP);
        return {strip_mass + first * strips * MASSES_PER_SWEEP,
                plane_mass + first * MASSES_PER_SPECIES, host_mass + first * MASSES_PER_SPECIES,
                conc + first * conc_bytes / sizeof(float),
                host.get() + all * MASS_BYTES + first * conc_bytes};
    }

    size_t slots = 0, batch_planes = 0;

  private:
    static constexpr size_t MASS_BYTES = MASSES_PER_SPECIES * sizeof(double);
    // Only the first upload and the last download overlap nothing, so a step wants many batches;
    // but a small one is mostly latency.
    static constexpr size_t BATCHES_WANTED = 24, LEAST_BATCH_BYTES = size_t(2) << 20;
    // Keeps a launch under HIP's limit of 2^32 threads.
    static constexpr size_t MOST_STRIPS = size_t(1) << 23;

    size_t device_bytes_per_plane() const {
        return conc_bytes + MASS_BYTES + strips * MASSES_PER_SWEEP * sizeof(double);
    }
    size_t device_need() const { return slots * batch_planes * device_bytes_per_plane(); }
    size_t host_need() const { return slots * batch_planes * (conc_bytes + MASS_BYTES); }

    void plan(size_t planes, size_t budget, bool on_device) {
        const size_t room = std::max<size_t>(budget / device_bytes_per_plane(), 1);
        slots = on_device ? 1 : std::min(MOST_SLOTS, room);
        const size_t wanted =
            on_device ? planes : std::max(planes / BATCHES_WANTED, LEAST_BATCH_BYTES / plane_bytes);
        batch_planes =
            std::max<size_t>(std::min({wanted, planes, room / slots, MOST_STRIPS / strips}), 1);
        slots = std::min(slots, (planes + batch_planes - 1) / batch_planes);
    }

    void allocate() {
        if (device_need() > device_bytes) {
            device.reset();
            device_bytes = 0;
            device = device_array<char>(device_need(), "batch buffers");
            device_bytes = device_need();
        }
        if (host_need() > host_bytes) {
            host.reset();
            host_bytes = 0;
            host = pinned_array<char>(host_need(), "batch buffers");
            host_bytes = host_need();
        }
    }

    size_t limit, affordable; // the option, and what the card has been able to give
    size_t plane_bytes, strips, conc_bytes = 0;
    DeviceArray<char> device;
    PinnedArray<char> host;
    size_t device_bytes = 0, host_bytes = 0;
};
