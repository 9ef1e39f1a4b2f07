// The build compiles this to learn whether a GPU compiler works.
#include "runtime.h"
