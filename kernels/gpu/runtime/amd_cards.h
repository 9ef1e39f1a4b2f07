// HIP 5 aborts the process when a module lacks code for any of the cards that it can see, so the
// driver's own list is read before HIP is first called.
#pragma once

#include <string>

// The first card that HIP will see whose architecture is not among `built` (comma-separated), or
// "" if there is none. /sys and /dev are looked for under `root`.
std::string first_card_without_code(const std::string &root, const std::string &built);
