// The product that takes the division's place on cards with fast float64.
#define __gfx90a__
#include "common/fp_state.h"
#include "lanes/gpu.h"

#include <initializer_list>
#include <stdio.h>

namespace {

constexpr uint32_t BLOCK = 1 << 16;

// Not inlined, so that its arithmetic stays between the changes of mode.
__attribute__((noinline)) uint32_t differences_in_block(uint32_t first) {
    uint32_t differences = 0;
    for (uint32_t n = 0; n < BLOCK; n++) {
        const uint32_t bits = first + n;
        float x = 0;
        __builtin_memcpy(&x, &bits, sizeof x);
        differences += bits_of(lanes_sixth(x)) != bits_of(x / 6.0f);
    }
    return differences;
}

} // namespace

int main() {
    uint64_t tried = 0, differences = 0;
    for (const fp_state mode : {0, int(FP_FLUSH)}) {
        fp_set(FP_TRAPS_MASKED | mode);
        for (uint64_t first = 0; first <= UINT32_MAX; first += BLOCK, tried += BLOCK)
            differences += differences_in_block(uint32_t(first));
    }
    printf("%lu of %lu differ\n", differences, tried);
    return differences != 0;
}
