/* A study in words and a table, which the window, the command line and an export all show. */
#pragma once

#include "model/result/ks-result.h"

typedef struct {
  char *heading;      /* "Gaussian blur on NVIDIA H200" */
  char *sentence;     /* the answer */
  GPtrArray *remarks; /* whole sentences that explain or qualify it */
  char *method;       /* how to read the chart */
  GPtrArray *rows;    /* GStrv, all of one length; the first holds the columns' titles */
} KsSheet;

KsSheet *ks_sheet_new(void);
void ks_sheet_free(KsSheet *sheet);

#define ks_sheet_remark(sheet, ...) g_ptr_array_add((sheet)->remarks, g_strdup_printf(__VA_ARGS__))

/* Copies the cells, which end with NULL. */
void ks_sheet_add_row(KsSheet *sheet, const char *const *cells);

/* The median for a cell, or a dash. `timing` may be NULL. */
char *ks_sheet_dup_time(const KsTiming *timing, gboolean kernel_only);

/* Appends a CSV field and a comma. Text is quoted, and never read by a spreadsheet as a formula. */
void ks_csv_add_text(GString *csv, const char *text); /* empty for NULL */
void ks_csv_add_number(GString *csv, double value);   /* empty for 0 */

/* Six numbers: the median and quartiles of the whole, then of the kernel. `timing` may be NULL. */
void ks_csv_add_timing(GString *csv, const KsTiming *timing);
void ks_csv_end_row(GString *csv);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsSheet, ks_sheet_free)
