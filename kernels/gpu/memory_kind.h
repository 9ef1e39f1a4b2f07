#pragma once

struct MemoryKind {
    enum { PAGEABLE, PINNED, DEVICE, MANAGED } type;
    int device;
};
