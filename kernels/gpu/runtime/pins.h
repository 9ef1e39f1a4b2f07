// Registers host memory for direct transfer. The runtime's registrations belong to the whole
// process and may not overlap, so all solvers share one table of them.
#pragma once

#include <memory>
#include <vector>

// A registration lasts as long as anyone holds it.
struct Registration;
using Pin = std::vector<std::shared_ptr<Registration>>;

// Registers only the pages wholly inside the array: a neighbour that began in a registered page
// and ran on past it could no longer be copied by the host.
Pin pin_array(const void *array, size_t bytes);

// A range is part of an array, with no edge of one of our registrations inside it.
struct HostRange {
    char *begin;
    size_t bytes;
    bool ours;
    std::shared_ptr<Registration> registration; // null if not ours, or ours but on its way out
};

std::vector<HostRange> split_at_registrations(const void *array, size_t bytes);
