/* The preprocessor's lines in a source, found as a compiler finds them: not inside comments or
 * strings, and across continued lines. */
#pragma once

#include "base/ks-base.h"

typedef struct {
  const char *start, *end; /* in the source: whole lines, with the last line end */
  char *word;              /* "include" */
  char *rest;              /* without comments, or spaces at either end */
  char *name;              /* the identifier that `rest` starts with, or "" */
  gboolean follows_code;   /* there is code between the directive before and this one */
} KsDirective;

/* A list of KsDirective. `source` must end its lines with "\n" alone, and outlive the list. The
 * last item stands for the end: its word is "", and its rest is the opening of a comment if one
 * was left open. */
GPtrArray *ks_directives_scan(const char *source);

gboolean ks_directive_is(const KsDirective *directive, const char *word);

/* +1 where a conditional begins, -1 where it ends, otherwise 0. */
int ks_directive_get_nesting(const KsDirective *directive);

/* NAME of "#ifndef NAME" or "#if !defined(NAME)"; otherwise NULL. */
char *ks_directive_dup_absent_name(const KsDirective *directive);

guint ks_count_line_ends(const char *start, const char *end);
