#include "gpu/runtime/profiler.h"

#ifdef RUNTIME_HIP
#include <dlfcn.h>

namespace {

// rocprofv3 preloads a ROCTX library of its own. The earlier rocprof listens to ROCm's.
void *roctx_function(const char *name) {
    if (void *const loaded = dlsym(RTLD_DEFAULT, name))
        return loaded;
    static void *const library = dlopen("libroctx64.so", RTLD_NOW | RTLD_LOCAL);
    return library ? dlsym(library, name) : nullptr;
}

} // namespace

void push_range(const char *name) {
    static const auto push =
        reinterpret_cast<int (*)(const char *)>(roctx_function("roctxRangePushA"));
    if (push)
        push(name);
}

void pop_range() {
    static const auto pop = reinterpret_cast<int (*)()>(roctx_function("roctxRangePop"));
    if (pop)
        pop();
}

#elif __has_include(<nvtx3/nvToolsExt.h>) // conda and pip package it apart from the compiler
#include <nvtx3/nvToolsExt.h>

void push_range(const char *name) { nvtxRangePushA(name); }
void pop_range() { nvtxRangePop(); }

#else

void push_range(const char *) {}
void pop_range() {}

#endif
