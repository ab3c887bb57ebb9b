/* What the commands share. Each command gets its own name as argv[0], and returns a KsExit. */
#pragma once

#include "base/ks-json.h"
#include "present/ks-table.h"

/* Of every line on stderr. */
#define KS_CLI_PREFIX "kernelscope-cli: "

typedef enum {
  KS_EXIT_DONE = 0,
  KS_EXIT_FAILED = 1,
  KS_EXIT_USAGE = 2,
  KS_EXIT_DIFFERENT = 3,
} KsExit;

/* Parses `entries`, and --json, leaving exactly `n_operands` after the name in `argv`. `synopsis`
 * is the operands for --help. */
gboolean ks_cli_parse(GStrv *argv, const char *synopsis, const char *summary,
                      const GOptionEntry *entries, guint n_operands, GError **error);

/* Whether --json was given. */
gboolean ks_cli_wants_json(void);

/* Prints UTF-8 to stdout, whatever the locale. */
void ks_cli_print(const char *format, ...) G_GNUC_PRINTF(1, 2);
void ks_cli_print_json(const json_t *document);
void ks_cli_print_table(const KsTable *table);
void ks_cli_print_choices(const GPtrArray *choices, FILE *stream);

/* A line on stderr, after the program's name. */
void ks_cli_warn(const char *text);

/* Reports an error on stderr, and with --json on stdout too. */
KsExit ks_cli_fail(const GError *error);

KsExit ks_cli_all_devices(GStrv *argv);
KsExit ks_cli_batch(GStrv *argv);
KsExit ks_cli_check(GStrv *argv);
KsExit ks_cli_computers(GStrv *argv);
KsExit ks_cli_devices(GStrv *argv);
KsExit ks_cli_doctor(GStrv *argv);
KsExit ks_cli_examples(GStrv *argv);
KsExit ks_cli_export(GStrv *argv);
KsExit ks_cli_inspect(GStrv *argv);
KsExit ks_cli_jobs(GStrv *argv);
KsExit ks_cli_measure(GStrv *argv);
KsExit ks_cli_readings(GStrv *argv);
KsExit ks_cli_report(GStrv *argv);
KsExit ks_cli_run(GStrv *argv);
KsExit ks_cli_serve(GStrv *argv);
KsExit ks_cli_sweep(GStrv *argv);
KsExit ks_cli_tune(GStrv *argv);
