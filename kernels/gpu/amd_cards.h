// HIP 5 aborts the process when a module lacks code for any of the cards that it can see, so the
// driver's own list is read before HIP is first called.
#pragma once

#include <cstdio>
#include <fstream>
#include <string>

// The first card whose architecture is not among `built` (comma-separated), or "" if all are.
inline std::string first_card_without_code(const std::string &nodes, const std::string &built) {
    for (int node = 0;; node++) {
        std::ifstream properties(nodes + "/" + std::to_string(node) + "/properties");
        if (!properties)
            return "";
        std::string key;
        for (unsigned long long value = 0; properties >> key >> value;) {
            if (key != "gfx_target_version" || value == 0) // 0 on a CPU's node
                continue;
            char name[64];
            (void)snprintf(name, sizeof name, "gfx%llu%llx%llx", value / 10000, value / 100 % 100,
                           value % 100);
            const std::string list = "," + built + ",", entry = std::string(",") + name;
            if (list.find(entry + ",") == std::string::npos &&
                list.find(entry + ":") == std::string::npos)
                return name;
        }
    }
}
