#include "arguments.h"

#include "report.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Reads a positive number and the separator after it. Gives 0 if they are not there. */
static int32_t read_count(const char **text, char separator) {
    const size_t digits = strspn(*text, "0123456789");
    if (digits < 1 || digits > 9 || (*text)[digits] != separator)
        return 0;
    const long count = strtol(*text, NULL, 10);
    *text += digits + (separator != '\0');
    return (int32_t)count;
}

static case_size parse_size(const char *text) {
    const char *rest = text;
    case_size size;
    size.nx = read_count(&rest, 'x');
    size.ny = read_count(&rest, 'x');
    size.nz = read_count(&rest, 'x');
    size.species = read_count(&rest, '\0');
    if (size.nx < 4 || size.ny < 4 || size.nz < 1 || size.species < 1)
        die("--size %s is not NXxNYxNZxSPECIES with at least 4x4x1x1, such as 145x157x14x73", text);
    /* Three copies of conc, the flow, and a layer's scratch. */
    const double needed =
        sizeof(float) * (double)size.nx * size.ny * (3.0 * size.nz * (size.species + 1) + 12);
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (needed > memory)
        die("--size %s is too large: it needs %.3g GB of memory, and this machine has %.3g", text,
            needed / 1e9, memory / 1e9);
    return size;
}

static int32_t parse_threads(const char *text) {
    const char *rest = text;
    const int32_t threads = read_count(&rest, '\0');
    if (threads < 1)
        die("--threads %s is not a positive whole number", text);
    return threads;
}

arguments parse_arguments(int count, char **words) {
    static const struct option OPTIONS[] = {
        {"backend", required_argument, NULL, 'b'}, {"threads", required_argument, NULL, 't'},
        {"size", required_argument, NULL, 's'},    {"json", no_argument, NULL, 'j'},
        {"transfers", no_argument, NULL, 'x'},     {"suite", no_argument, NULL, 'u'},
        {"help", no_argument, NULL, 'h'},          {0}};
    arguments given = {.size = STANDARD_SIZE};
    for (int option; (option = getopt_long(count, words, ":h", OPTIONS, NULL)) != -1;) {
        if (option == '?')
            die("unknown option %s; try --help", words[optind - 1]);
        if (option == ':')
            die("%s needs a value", words[optind - 1]);
        if (option == 'b')
            given.backend = *optarg ? optarg : NULL;
        if (option == 't')
            given.threads = parse_threads(optarg);
        if (option == 's')
            given.size = parse_size(optarg);
        given.size_given |= option == 's';
        given.json |= option == 'j';
        given.transfers |= option == 'x';
        given.suite |= option == 'u';
        given.help |= option == 'h';
    }
    if (count - optind > 1)
        die("give one step file at most");
    given.file = words[optind];
    if ((given.file != NULL) + given.size_given + given.suite > 1)
        die("a step file, --size and --suite each choose the case; give one of them");
    if (given.suite && given.transfers)
        die("give --suite or --transfers, not both");
    return given;
}
