/* A study in words and a table, which the window, the command line and an export all show. */
#pragma once

#include "model/result/ks-result.h"
#include "present/ks-table.h"

typedef struct {
  char *heading;      /* "Gaussian blur on NVIDIA H200" */
  char *sentence;     /* the answer */
  GPtrArray *remarks; /* whole sentences that explain or qualify it */
  char *method;       /* how to read the chart */
  KsTable *table;
} KsSheet;

KsSheet *ks_sheet_new(void);
void ks_sheet_free(KsSheet *sheet);

#define ks_sheet_remark(sheet, ...) g_ptr_array_add((sheet)->remarks, g_strdup_printf(__VA_ARGS__))

/* The median for a cell, or a dash. `timing` may be NULL. */
char *ks_sheet_dup_time(const KsTiming *timing, gboolean kernel_only);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsSheet, ks_sheet_free)
