#include "gpu/runtime/device_choice.h"

#if defined(RUNTIME_HIP) && HIP_VERSION_MAJOR < 6
#include "gpu/runtime/amd_cards.h"

#ifndef SYSTEM_ROOT
#define SYSTEM_ROOT ""
#endif
#define QUOTED(...) #__VA_ARGS__
#define TEXT_OF(...) QUOTED(__VA_ARGS__)

static void refuse_cards_without_code() {
    const std::string card = first_card_without_code(SYSTEM_ROOT, TEXT_OF(AMD_ARCHITECTURES));
    if (!card.empty())
        fail(HADVPPM_NO_BACKEND,
             "hip has no code for this machine's %s; add it to the build's amd_architectures, or "
             "hide that card with ROCR_VISIBLE_DEVICES",
             card.c_str());
}
#else
static void refuse_cards_without_code() {}
#endif

Device choose_device(const backend_settings &settings, backend_names &names) {
    refuse_cards_without_code();
    int count = 0; // CUDA leaves it unwritten when it fails
    check(GPU(GetDeviceCount)(&count), "find a device");
    if (count < 1)
        fail(HADVPPM_NO_BACKEND, GPU_BACKEND " could not find a device");
    Device device{settings.device >= 0 ? settings.device : settings.node_rank % count};
    if (device.number >= count)
        fail(HADVPPM_NO_BACKEND, "there is no " GPU_BACKEND ":%d; this process sees %d device%s",
             device.number, count, count == 1 ? "" : "s");
    (void)snprintf(names.backend, sizeof names.backend, GPU_BACKEND ":%d", device.number);

    DeviceProperties properties{};
    check(GPU(GetDeviceProperties)(&properties, device.number), "describe the device");
    (void)snprintf(names.device, sizeof names.device, "%s", properties.name);

    int current = -1;
    check(get_context(&device.context), "find the current device");
    if (is_context(device.context))
        check(GPU(GetDevice)(&current), "find the current device");
    device.shares_context = current == device.number;
    return device;
}
