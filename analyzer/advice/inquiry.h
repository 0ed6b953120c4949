// From a trace to findings with their savings. A replay shows the suspects; then each what-if
// mends those that it can, all at once, and a replay of that says what each has saved.
#pragma once

#include "analyzer/advice/finding.h"
#include "analyzer/counts/kernel_names.h"
#include "analyzer/replay/replay.h"

// Less than this share of its kernel's cost is not worth a finding.
#define LEAST_SAVING 0.02

typedef struct {
    evidence evidence;
    size_t kernel;        // in kernel_names
    const suspect *first; // whose sites stand for all
    double bound, saving;
    const char *remedy; // the what-if that gave the saving; NULL if that is the bound
} finding;

typedef struct {
    array_catalog *arrays;
    kernel_names kernels;
    VECTOR(double) kernel_costs;
    suspect_list suspects; // by launch
    VECTOR(finding) findings;
} inquiry;

// Free the inquiry whether this succeeds or not.
bool inquire(const replay_setup *setup, const policy_pair *pair, results *notes, inquiry *q,
             ws_error *error);
void inquiry_free(inquiry *q);

static inline bool is_worthwhile(const inquiry *q, const finding *f, double saving) {
    return saving >= LEAST_SAVING * q->kernel_costs.items[f->kernel];
}
