/* The former names. */
#include "fake_gpu.h"
#define the_double fake_gpu
