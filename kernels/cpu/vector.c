/* The vector kernels. This file is compiled once for each instruction set. */
#include "cpu/choice.h"
#include "cpu/horizontal.h"
#include "cpu/single_line.h"
#include "reference/survey.h"

extern const column_kernels COLUMN_KERNELS;

void USE_VECTOR_KERNELS(kernel_table *table) {
    table->columns = COLUMN_KERNELS;
    table->horizontal =
        (horizontal_kernels){step_scratch_bytes, survey_layer, advect_planes, advect_line};
}
