#include "present/studies/ks-sheet.h"

#include "base/ks-text.h"

KsSheet *
ks_sheet_new(void)
{
  KsSheet *sheet = g_new0(KsSheet, 1);

  sheet->remarks = g_ptr_array_new_with_free_func(g_free);
  sheet->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
  return sheet;
}

void
ks_sheet_free(KsSheet *sheet)
{
  g_free(sheet->heading);
  g_free(sheet->sentence);
  g_free(sheet->method);
  g_ptr_array_unref(sheet->remarks);
  g_ptr_array_unref(sheet->rows);
  g_free(sheet);
}

void
ks_sheet_add_row(KsSheet *sheet, const char *const *cells)
{
  g_ptr_array_add(sheet->rows, g_strdupv((GStrv)cells));
}

char *
ks_sheet_dup_time(const KsTiming *timing, gboolean kernel_only)
{
  if (timing == NULL || timing->state != KS_TIMING_DONE)
    return g_strdup("–");
  return ks_format_seconds(kernel_only ? timing->kernel.median : timing->total.median);
}

/* A spreadsheet takes a cell that starts with one of these for a formula, even in quotes. One that
 * splits at semicolons or tabs sees cells inside ours. */
void
ks_csv_add_text(GString *csv, const char *text)
{
  gboolean at_start = TRUE;

  g_string_append_c(csv, '"');
  for (; text != NULL && *text != '\0'; text++) {
    if (at_start && strchr("=+-@", *text) != NULL)
      g_string_append_c(csv, '\'');
    if (*text == '"')
      g_string_append_c(csv, '"');
    g_string_append_c(csv, strchr("\t\r\n", *text) != NULL ? ' ' : *text);
    at_start = *text == ';' || (at_start && strchr(" \t\r\n\"", *text) != NULL);
  }
  g_string_append(csv, "\",");
}

void
ks_csv_add_number(GString *csv, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf(csv, "%s,",
                         value != 0 ? g_ascii_formatd(text, sizeof text, "%.12g", value) : "");
}

void
ks_csv_add_timing(GString *csv, const KsTiming *timing)
{
  for (int i = 0; i < 2; i++) {
    KsSamples samples = timing == NULL || timing->state != KS_TIMING_DONE ? (KsSamples){0}
                        : i == 0                                          ? timing->total
                                                                          : timing->kernel;

    ks_csv_add_number(csv, samples.median);
    ks_csv_add_number(csv, samples.q1);
    ks_csv_add_number(csv, samples.q3);
  }
}

void
ks_csv_end_row(GString *csv)
{
  csv->str[csv->len - 1] = '\n';
}
