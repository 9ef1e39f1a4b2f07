/* The ranges that inputs must lie in. No real grid comes near their ends, files' fill values lie
 * outside them, and inside them a face's area and a cell's inverse area cannot overflow. */
#ifndef HADVPPM_RANGES_H
#define HADVPPM_RANGES_H

#include <stdbool.h>

#define LENGTH_RULE "finite and positive, from 1e-9 to 1e9 (is it a fill value?)"
static inline bool usable_length(float metres) { return metres >= 1e-9f && metres <= 1e9f; }

#define MAP_SCALE_RULE "finite and positive, from 0.001 to 1000 (is it a fill value?)"
static inline bool usable_map_scale(float scale) { return scale >= 1e-3f && scale <= 1e3f; }

/* This one keeps out the fill value -999, and CAMx's rules leave it out. */
#define WIND_RULE "from -900 to 900 m/s (is it a fill value?)"
#define FASTEST_WIND 900.0f

#define WEIGHT_RULE "finite, from -1e9 to 1e9 (is it a fill value?)"
static inline bool usable_weight(float weight) { return weight >= -1e9f && weight <= 1e9f; }

#endif
