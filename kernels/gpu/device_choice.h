// Which GPU a solver takes. Nothing here makes a context.
#pragma once

#include "amd_cards.h"
#include "failure.h"

#include <cstdlib>

inline void refuse_cards_without_code() {
#if defined(RUNTIME_HIP) && HIP_VERSION_MAJOR < 6
    // With any of these, the user has told the runtime what to see.
    for (const char *name :
         {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION"})
        if (getenv(name))
            return;
    const std::string card =
        first_card_without_code("/sys/class/kfd/kfd/topology/nodes", HIP_ARCHITECTURES);
    if (!card.empty())
        fail(HADVPPM_NO_BACKEND,
             "hip has no code for this machine's %s; add it to the build's amd_architectures, or "
             "hide that card with ROCR_VISIBLE_DEVICES",
             card.c_str());
#endif
}

inline int choose_device(const backend_settings &settings, backend_names &names) {
    refuse_cards_without_code();
    int count = 0; // CUDA leaves it unwritten when it fails
    check(GPU(GetDeviceCount)(&count), "find a device");
    if (count < 1)
        fail(HADVPPM_NO_BACKEND, GPU_BACKEND " could not find a device");
    const int device = settings.device >= 0 ? settings.device : settings.node_rank % count;
    if (device >= count)
        fail(HADVPPM_NO_BACKEND, "there is no " GPU_BACKEND ":%d; this process sees %d device%s",
             device, count, count == 1 ? "" : "s");
    DeviceProperties properties{};
    check(GPU(GetDeviceProperties)(&properties, device), "describe the device");
    (void)snprintf(names.backend, sizeof names.backend, GPU_BACKEND ":%d", device);
    (void)snprintf(names.device, sizeof names.device, "%s", properties.name);
    return device;
}
