// The real kernels, under a name that the host's compiler takes.
#include "gpu/device/kernels.cu" // NOLINT(bugprone-suspicious-include)

#ifdef RUNTIME_HIP
// The real compiler makes one like this.
__attribute__((constructor)) static void register_kernels() {
    __hipRegisterFunction(__hipRegisterFatBinary(""), nullptr, nullptr, "sweep", 0, nullptr,
                          nullptr, nullptr, nullptr, nullptr);
}
#endif
