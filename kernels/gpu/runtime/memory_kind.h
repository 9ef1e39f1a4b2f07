// This is what a runtime can tell of an address.
#pragma once

struct MemoryKind {
    enum Type {
        PAGEABLE,
        PINNED,
        DEVICE,
        MANAGED,
        UNTOLD // pageable or device memory; the kernels can reach it either way
    };
    static constexpr int UNKNOWN_DEVICE = -1;

    Type type = PAGEABLE;
    int device = UNKNOWN_DEVICE;
    bool in_other_context = false;
};
