#include "benchmarks.h"
#include "report.h"
#include "trial.h"

#include <stdio.h>

static const char USAGE[] =
    "usage: hadvppm-bench [--backend NAME] [--threads N] [--size NXxNYxNZxSPECIES] [--json]\n"
    "                     [--suite | --transfers] [FILE.step]\n"
    "\n"
    "Times the standard case, or a step file, on every back end present, and checks the bits.\n"
    "\n"
    "  --backend NAME  only this back end, beside scalar\n"
    "  --threads N     N threads (default: one, and the widest vectors on all threads too)\n"
    "  --size ...      the standard case at another size (default: 145x157x14x73)\n"
    "  --json          JSON, in seconds and bytes\n"
    "  --suite         seven CPU cases, each against this machine's measured limits\n"
    "  --transfers     what the link to a GPU costs\n"
    "\n"
    "Exit status: 0, or 1 if any bits differ, or 2 after an error.\n";

void describe_case(const hadvppm_step_file *step, const arguments *given) {
    report_begin(given->json);
    report_fact("case", "%s, %d x %d x %d cells, %d species",
                given->file ? given->file : "standard", step->nx, step->ny, step->nz,
                step->species);
    report_fact("reference", "%s", step->result ? "the file's stored result" : "scalar's result");
}

static bool run_case(const arguments *given) {
    bool (*const run)(const hadvppm_step_file *, const arguments *) =
        given->transfers ? measure_transfers : compare_backends;
    bool same_bits;
    if (given->file) {
        hadvppm_step_file *step;
        require_ok(hadvppm_step_file_read(given->file, &step));
        same_bits = run(step, given);
        hadvppm_step_file_free(step);
    } else {
        show_progress("making the case");
        hadvppm_step_file step = make_standard_case(given->size, ORDINARY_VALUES);
        same_bits = run(&step, given);
        free_standard_case(&step);
    }
    return same_bits;
}

int main(int count, char **words) {
    const arguments given = parse_arguments(count, words);
    if (given.help)
        return fputs(USAGE, stdout) < 0;
    const bool same_bits = given.suite ? run_suite(&given) : run_case(&given);
    report_end();
    if (!same_bits)
        (void)fputs("hadvppm-bench: a result differs from the reference\n", stderr);
    return !same_bits;
}
