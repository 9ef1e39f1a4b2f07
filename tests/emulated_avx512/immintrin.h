/* Stands in for the compiler's header, so that the avx512 kernels run on any x86-64. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512.h>

typedef simde__mmask16 __mmask16;
