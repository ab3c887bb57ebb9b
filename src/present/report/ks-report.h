/* A result as a file for other people: a report, its samples, or the result itself. */
#pragma once

#include "present/history/ks-saved.h"

/* Fails with KS_ERROR_USAGE unless `path` ends in .html, .pdf, .csv or .ksresult. */
gboolean ks_report_check_path(const char *path, GError **error);

/* In the format that `path` names. A failure leaves an existing file whole. Reads whole arrays, so
 * keep it off the main loop. */
gboolean ks_report_export(KsResult *result, const char *path, KsKeep previews, GError **error);
