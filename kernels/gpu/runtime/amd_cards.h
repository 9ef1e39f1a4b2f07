// Finds the cards that HIP will see, from the driver's own list, without calling HIP.
#pragma once

#include <string>

// Names the first card that HIP will see whose architecture is not among `built` (comma-separated),
// or gives "" if there is none. /sys and /dev are looked for under `root`.
std::string first_card_without_code(const std::string &root, const std::string &built);
