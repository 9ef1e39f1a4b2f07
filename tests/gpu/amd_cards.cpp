// Reading the AMD driver's list of cards, from a made-up one.
#include "gpu/amd_cards.h"

#include <filesystem>

extern "C" {
#define _Noreturn [[noreturn]] // NOLINT(bugprone-reserved-identifier)
#include "check.h"
}

#include <cstdlib>

TEST(a_card_that_the_module_has_no_code_for_is_named) {
    std::string nodes = std::filesystem::temp_directory_path() / "hadvppm-test-XXXXXX";
    CHECK(mkdtemp(nodes.data()));
    int node = 0;
    for (const int version : {0, 90010, 100300}) {
        const std::string folder = nodes + "/" + std::to_string(node++);
        std::filesystem::create_directory(folder);
        std::ofstream(folder + "/properties") << "simd_count 4\ngfx_target_version " << version;
    }
    CHECK(first_card_without_code(nodes, "gfx90a:xnack-,gfx1030").empty());
    CHECK(first_card_without_code(nodes, "gfx906,gfx1030") == "gfx90a");
    CHECK(first_card_without_code(nodes, "gfx90a,gfx10300") == "gfx1030");
    std::filesystem::remove_all(nodes);
    CHECK(first_card_without_code(nodes, "").empty());
}
