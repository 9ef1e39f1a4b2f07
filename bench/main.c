#include "backend_list.h"
#include "benchmarks.h"
#include "report.h"
#include "timing.h"

#include <stdio.h>

static const char USAGE[] =
    "usage: hadvppm-bench [--backend NAME] [--threads N] [--size NXxNYxNZxSPECIES] [--json]\n"
    "                     [--suite | --sizes | --transfers] [FILE.step]\n"
    "\n"
    "Times each stage of the standard case, or a step file, on every back end present, and checks\n"
    "the bits. A time is the best of several runs; the median run took `spread` longer.\n"
    "\n"
    "  --backend NAME  only this back end, beside scalar\n"
    "  --threads N     N threads (default: one, and the widest vectors on all threads too)\n"
    "  --size ...      the standard case at another size (default: 145x157x14x73)\n"
    "  --json          JSON, in seconds and bytes\n"
    "  --suite         the CPU cases, each against this machine's measured limits\n"
    "  --sizes         from a subdomain up to --size (default: 531x513x14x73), with and without\n"
    "                  transfers, and where a GPU overtakes the CPU\n"
    "  --transfers     what host-device transfers cost\n"
    "  --version       the library's version\n"
    "\n"
    "Exit status: 0, or 1 if any bits differ, or 2 after an error.\n";

void describe_case(const hadvppm_step_file *step, const arguments *given) {
    report_begin(given->json);
    report_fact("case", "%s, %d x %d x %d cells, %d species",
                given->file ? given->file : "standard", step->nx, step->ny, step->nz,
                step->species);
    report_fact("reference", "%s", step->result ? "the file's stored result" : "scalar's result");
}

static bool run_benchmark(const arguments *given) {
    if (given->which == SUITE)
        return run_suite(given);
    if (given->which == SIZES)
        return compare_sizes(given);
    hadvppm_step_file *file = NULL;
    if (given->file)
        require_ok(hadvppm_step_file_read(given->file, &file));
    const bool same_bits =
        given->which == TRANSFERS ? measure_transfers(file, given) : compare_backends(file, given);
    hadvppm_step_file_free(file);
    return same_bits;
}

int main(int count, char **words) {
    const arguments given = parse_arguments(count, words, USAGE);
    const bool same_bits = run_benchmark(&given);
    report_backend_reason();
    report_noise();
    report_end();
    if (!same_bits)
        (void)fputs("hadvppm-bench: a result differs from the reference\n", stderr);
    return !same_bits;
}
