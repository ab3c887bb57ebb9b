/* What the HTML and the PDF both say, in their common order. */
#pragma once

#include "model/result/ks-verdict.h"
#include "present/history/ks-buffer-previews.h"
#include "present/ks-bottleneck.h"
#include "present/ks-table.h"

typedef struct {
  const KsResult *result; /* a saved one */
  KsVerdict *verdict;
  KsBottleneck *bottleneck;
  char *heading, *sentence, *byline;
  char *script_sentence; /* may be NULL */
  GStrv remarks;
  GPtrArray *warnings, *notes; /* text, owned by the result, the remarks and the bottleneck */
  GPtrArray *previews;
  KsTable *figures, *machine, *settings;
  char *checks;
  GStrv method; /* paragraphs */
} KsReport;

/* Each appends a whole file to `out`. */
cairo_status_t ks_report_write_html(const KsReport *report, GString *out);
cairo_status_t ks_report_write_pdf(const KsReport *report, GString *out);
cairo_status_t ks_report_write_csv(const KsReport *report, GString *out);

/* A cairo_write_func_t for a GString. */
cairo_status_t ks_report_append(void *out, const unsigned char *data, unsigned int length);

/* With unhinted text, which keeps its spacing at any scale. */
cairo_t *ks_report_cairo_new(cairo_surface_t *surface);
