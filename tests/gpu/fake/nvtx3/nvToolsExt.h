// Stands in for NVTX's header.
#pragma once

int nvtxRangePushA(const char *name);
int nvtxRangePop();
