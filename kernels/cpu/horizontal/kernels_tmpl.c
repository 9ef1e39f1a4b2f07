/* The horizontal vector kernels. This file is compiled once for each instruction set. */
#include "cpu/choice.h"
#include "cpu/horizontal/single_line.h"
#include "cpu/horizontal/step.h"
#include "cpu/transport/loops.h"
#include "reference/scan_flow.h"

extern const column_kernels COLUMN_KERNELS;

void USE_VECTOR_KERNELS(kernel_table *table) {
    table->transport = TRANSPORT_LOOPS;
    table->columns = COLUMN_KERNELS;
    table->horizontal =
        (horizontal_kernels){step_scratch_bytes, scan_layer, advect_planes, advect_line};
}
