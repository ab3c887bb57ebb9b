/* A result as tables. */
#pragma once

#include "model/result/ks-result.h"
#include "present/ks-table.h"

/* These two have a column for each timing, the chosen device first. */
KsTable *ks_result_tabulate_figures(const KsResult *result);
KsTable *ks_result_tabulate_machine(const KsResult *result);

/* Sizes, values and options, in one column with no title. */
KsTable *ks_result_tabulate_settings(const KsResult *result);

/* A line for each comparison of outputs, and the tolerance; "" if there was none. */
char *ks_result_describe_checks(const KsResult *result);

/* "1.20 ms (1.18 ms to 1.25 ms)"; NULL if there are no samples. */
char *ks_samples_to_string(const KsSamples *samples);

/* When it ran, on this computer's clock: "2031-05-17 14:03:20". */
char *ks_result_dup_time(const KsResult *result);
