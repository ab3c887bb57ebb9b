/* A result as text for a terminal. */
#pragma once

#include "model/result/ks-verdict.h"

void ks_cli_print_result(const KsResult *result, const KsVerdict *verdict);
void ks_cli_print_untimed(const KsResult *result);

/* A label and its text, in two columns. */
void ks_cli_print_row(const char *label, const char *text);
