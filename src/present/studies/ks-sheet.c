#include "present/studies/ks-sheet.h"

#include "base/ks-text.h"

KsSheet *
ks_sheet_new(void)
{
  KsSheet *sheet = g_new0(KsSheet, 1);

  sheet->remarks = g_ptr_array_new_with_free_func(g_free);
  sheet->table = ks_table_new();
  return sheet;
}

void
ks_sheet_free(KsSheet *sheet)
{
  g_free(sheet->heading);
  g_free(sheet->sentence);
  g_free(sheet->method);
  g_ptr_array_unref(sheet->remarks);
  ks_table_free(sheet->table);
  g_free(sheet);
}

char *
ks_sheet_dup_time(const KsTiming *timing, gboolean kernel_only)
{
  if (timing == NULL || timing->state != KS_TIMING_DONE)
    return g_strdup("–");
  return ks_format_seconds(kernel_only ? timing->kernel.median : timing->total.median);
}
