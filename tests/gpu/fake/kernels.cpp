// The real kernels, under a name that the host's compiler takes.
#include "gpu/device/kernels.cu" // NOLINT(bugprone-suspicious-include)
