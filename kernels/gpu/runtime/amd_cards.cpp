#include "gpu/runtime/amd_cards.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <vector>

namespace {

struct Card {
    char architecture[64], uuid[24];
};

void name_architecture(Card &card, unsigned long major, unsigned long minor, unsigned long step) {
    (void)snprintf(card.architecture, sizeof card.architecture, "gfx%lu%lx%lx", major, minor, step);
}

// As the runtime does, this skips CPUs, and cards that a job's or a container's limits shut off.
std::vector<Card> usable_cards(const std::string &root) {
    std::vector<Card> cards;
    for (int node = 0;; node++) {
        const std::string folder = root + "/sys/class/kfd/kfd/topology/nodes/";
        FILE *properties = fopen((folder + std::to_string(node) + "/properties").c_str(), "r");
        if (!properties)
            return cards;
        unsigned long version = 0, render_node = 0, id = 0;
        for (char key[64], value[32]; fscanf(properties, "%63s %31s", key, value) == 2;) {
            const unsigned long number = strtoul(value, nullptr, 10);
            version = strcmp(key, "gfx_target_version") == 0 ? number : version;
            render_node = strcmp(key, "drm_render_minor") == 0 ? number : render_node;
            id = strcmp(key, "unique_id") == 0 ? number : id;
        }
        (void)fclose(properties);
        const std::string device = root + "/dev/dri/renderD" + std::to_string(render_node);
        if (version == 0 || access(device.c_str(), R_OK | W_OK) != 0)
            continue;
        Card &card = cards.emplace_back();
        name_architecture(card, version / 10000, version / 100 % 100, version % 100);
        (void)snprintf(card.uuid, sizeof card.uuid, "GPU-%016lx", id);
    }
}

// A list gives cards by number or by the start of a UUID, and ends at the first that names none.
std::vector<Card> listed(const std::vector<Card> &cards, std::string list) {
    std::vector<Card> chosen;
    char *rest = list.data();
    while (const char *word = strtok_r(rest, ", ", &rest)) {
        const size_t before = chosen.size(), length = strlen(word);
        for (size_t n = 0; n < cards.size(); n++)
            if (word == std::to_string(n) ||
                (length > strlen("GPU-") && strncasecmp(word, cards[n].uuid, length) == 0))
                chosen.push_back(cards[n]);
        if (chosen.size() == before)
            break;
    }
    return chosen;
}

std::vector<Card> visible_cards(const std::string &root) {
    std::vector<Card> cards = usable_cards(root);
    if (const char *list = getenv("ROCR_VISIBLE_DEVICES"))
        cards = listed(cards, list);
    for (const char *name : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"})
        if (const char *list = getenv(name); list && *list)
            return listed(cards, list);
    return cards;
}

} // namespace

std::string first_card_without_code(const std::string &root, const std::string &built) {
    const char *disguise = getenv("HSA_OVERRIDE_GFX_VERSION"); // such as 10.3.0
    const std::string list = "," + built + ",";
    for (Card &card : visible_cards(root)) {
        unsigned long major = 0, minor = 0, step = 0;
        // NOLINTNEXTLINE(cert-err34-c): the runtime reads it in this way
        if (disguise && sscanf(disguise, "%lu.%lu.%lu", &major, &minor, &step) == 3)
            name_architecture(card, major, minor, step);
        const std::string entry = std::string(",") + card.architecture;
        if (list.find(entry + ",") == std::string::npos &&
            list.find(entry + ":") == std::string::npos)
            return card.architecture;
    }
    return "";
}
