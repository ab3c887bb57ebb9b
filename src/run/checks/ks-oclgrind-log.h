/* Reading what Oclgrind logs, which is a paragraph for every work-item that makes a mistake. */
#pragma once

#include "model/program/ks-program.h"

typedef struct {
  KsProgram *findings; /* gets the messages, with lines as in the text that was compiled */
  GHashTable *seen;    /* a set of strings: each mistake is added once, over any number of logs */
  char *unsupported;   /* why Oclgrind gave up on the kernel, or NULL */
  gboolean overflowed; /* it stopped logging */
} KsOclgrindLog;

/* With a `doubt`, new mistakes are warnings that end in that sentence. */
void ks_oclgrind_log_read(KsOclgrindLog *log, const char *text, const char *doubt);
