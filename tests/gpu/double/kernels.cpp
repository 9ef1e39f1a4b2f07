// The real kernels, under a name that the host's compiler takes.
#define LANES_GPU
#include "gpu/kernels.cu" // NOLINT(bugprone-suspicious-include)
