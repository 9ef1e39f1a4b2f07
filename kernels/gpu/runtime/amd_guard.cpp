#include "gpu/runtime/amd_guard.h"

#include "gpu/runtime/amd_cards.h"
#include "gpu/runtime/failure.h"

#ifndef SYSTEM_ROOT
#define SYSTEM_ROOT ""
#endif
#define QUOTED(...) #__VA_ARGS__
#define TEXT_OF(...) QUOTED(__VA_ARGS__)

namespace {

char withheld_for[64]; // the card that kept our code from HIP, if one did

std::string card_that_would_abort() {
    if (*withheld_for || HIP_VERSION_MAJOR >= 6)
        return withheld_for;
    return first_card_without_code(SYSTEM_ROOT, TEXT_OF(AMD_ARCHITECTURES));
}

} // namespace

void refuse_cards_without_code() {
    const std::string card = card_that_would_abort();
    if (!card.empty())
        fail(HADVPPM_NO_BACKEND,
             "hip has no code for this machine's %s; add it to the build's amd_architectures, or "
             "hide that card with ROCR_VISIBLE_DEVICES",
             card.c_str());
}

// The compiler's constructors hand the device code to HIP through these two calls, which the
// linker's --wrap sends here. Its destructors do nothing with a null handle.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker sets the names
extern "C" {

void **__real___hipRegisterFatBinary(const void *binary);
void __real___hipRegisterFunction(void **handle, const void *stub, char *function, const char *name,
                                  unsigned threads, void *thread, void *block, void *block_shape,
                                  void *grid_shape, int *wave);

void **__wrap___hipRegisterFatBinary(const void *binary) {
    (void)snprintf(withheld_for, sizeof withheld_for, "%s", card_that_would_abort().c_str());
    return *withheld_for ? nullptr : __real___hipRegisterFatBinary(binary);
}

void __wrap___hipRegisterFunction(void **handle, const void *stub, char *function, const char *name,
                                  unsigned threads, void *thread, void *block, void *block_shape,
                                  void *grid_shape, int *wave) {
    if (handle)
        __real___hipRegisterFunction(handle, stub, function, name, threads, thread, block,
                                     block_shape, grid_shape, wave);
}
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
