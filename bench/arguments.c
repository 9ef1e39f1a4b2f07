#include "arguments.h"

#include "report.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char BLANKS[] = " \t\r\n";

/* Reads a positive number and the separator after it. Gives 0 if they are not there. */
static int32_t read_count(const char **text, char separator) {
    const char *number = *text + strspn(*text, BLANKS);
    const size_t digits = strspn(number, "0123456789");
    const char *after = number + digits + strspn(number + digits, BLANKS);
    if (digits < 1 || digits > 9 || tolower((unsigned char)*after) != separator)
        return 0;
    *text = after + (separator != '\0');
    return (int32_t)strtol(number, NULL, 10);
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
    return size;
}

static void require_memory(case_size size) {
    /* Three copies of conc, ten fields of weather, five planes a species, and a layer's scratch. */
    const double planes = size.nz * (3.0 * size.species + 10) + 5.0 * size.species + 12;
    const double needed = sizeof(float) * planes * size.nx * size.ny;
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (needed > memory)
        die("%dx%dx%dx%d is too large: it needs %.3g GB of memory, and this machine has %.3g; give "
            "a smaller --size",
            size.nx, size.ny, size.nz, size.species, needed / 1e9, memory / 1e9);
}

static int32_t parse_threads(const char *text) {
    const char *rest = text;
    const int32_t threads = read_count(&rest, '\0');
    if (threads < 1)
        die("--threads %s is not a positive whole number", text);
    return threads;
}

static void choose(arguments *given, benchmark which) {
    if (given->which != BACKENDS && given->which != which)
        die("give only one of --suite, --sizes and --transfers");
    given->which = which;
}

static void take_option(arguments *given, int option, const char *word, const char *usage) {
    switch (option) {
    case 'b':
        given->backend = optarg[strspn(optarg, BLANKS)] ? optarg : NULL;
        break;
    case 't':
        given->threads = parse_threads(optarg);
        break;
    case 's':
        given->size = parse_size(optarg);
        break;
    case 'j':
        given->json = true;
        break;
    case SUITE:
    case SIZES:
    case TRANSFERS:
        choose(given, option);
        break;
    case 'h':
        exit(fputs(usage, stdout) < 0);
    case 'v':
        exit(printf("hadvppm %s\n", hadvppm_version()) < 0);
    case ':':
        die("%s needs a value", word);
    default:
        die("unknown option %s; try --help", word);
    }
}

arguments parse_arguments(int count, char **words, const char *usage) {
    static const struct option OPTIONS[] = {
        {"backend", required_argument, NULL, 'b'},   {"threads", required_argument, NULL, 't'},
        {"size", required_argument, NULL, 's'},      {"json", no_argument, NULL, 'j'},
        {"suite", no_argument, NULL, SUITE},         {"sizes", no_argument, NULL, SIZES},
        {"transfers", no_argument, NULL, TRANSFERS}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},         {0}};
    arguments given = {0};
    for (int option; (option = getopt_long(count, words, ":h", OPTIONS, NULL)) != -1;)
        take_option(&given, option, words[optind - 1], usage);
    if (count - optind > 1)
        die("give one step file at most");
    given.file = words[optind];
    const bool size_given = given.size.nx > 0;
    if ((given.file != NULL) + size_given + (given.which == SUITE) > 1)
        die("a step file, --size and --suite each choose the case; give one of them");
    if (given.file && given.which == SIZES)
        die("--sizes makes its own cases, and takes no step file");
    if (!size_given)
        given.size = given.which == SIZES ? CONTINENTAL_SIZE : STANDARD_SIZE;
    if (!given.file)
        require_memory(given.size);
    return given;
}
