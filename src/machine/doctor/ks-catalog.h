/* Every kind of finding. docs/contributing.md says how to add one. */
#pragma once

#include "machine/doctor/ks-finding.h"

/* The texts are untranslated. */
typedef struct {
  const char *code;
  KsLink link;
  KsSeverity severity; /* a finding that stops a card becomes an error whatever this says */
  gboolean is_proven;
  const char *title; /* "%s" stands for the file or variable at fault */
  const char *advice;
  const char *command, *way_back, *risk; /* run as root, and the same on every distribution */
} KsFindingKind;

/* Other words for a kind. A NULL title keeps the usual one. */
typedef struct {
  const char *code, *title, *advice;
} KsWording;

/* Each ends with a NULL code. */
extern const KsFindingKind ks_catalog[];
extern const KsWording ks_windows_wording[];
