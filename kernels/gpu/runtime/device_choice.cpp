#include "gpu/runtime/device_choice.h"

#ifdef RUNTIME_HIP
#include "gpu/runtime/amd_guard.h"
#endif

Device choose_device(const backend_settings &settings, backend_names &names) {
#ifdef RUNTIME_HIP
    refuse_cards_without_code();
#endif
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
    (void)snprintf(names.toolkit, sizeof names.toolkit, GPU_TOOLKIT " %d.%d", TOOLKIT_MAJOR,
                   TOOLKIT_MINOR);
    device.reaches_host_memory = properties.pageableMemoryAccess;

    int current = -1;
    check(get_context(&device.context), "find the current device");
    if (is_context(device.context))
        check(GPU(GetDevice)(&current), "find the current device");
    device.shares_context = current == device.number;
    return device;
}
