/* What every part of the program shares: the error domain, start-up and a list loop. */
#pragma once

#include <gio/gio.h>
#include <glib/gi18n.h>

#define KS_ERROR (ks_error_quark())

/* Messages are whole, translated sentences: the cause, then what to do next. Cancelling is
 * G_IO_ERROR_CANCELLED. The numbers cross the worker's channel, so new codes go last. */
typedef enum {
  KS_ERROR_FAILED,
  KS_ERROR_USAGE,     /* the request itself is wrong: an unknown argument, kernel or device */
  KS_ERROR_FILE,      /* a file is missing, damaged or past a limit */
  KS_ERROR_VERSION,   /* a file comes from a later release */
  KS_ERROR_NO_LOADER, /* no OpenCL ICD loader */
  KS_ERROR_NO_DEVICE,
  KS_ERROR_OPENCL,
  KS_ERROR_BUILD,
  KS_ERROR_PLAN, /* a size or value in the experiment cannot be used */
  KS_ERROR_MEMORY,
  KS_ERROR_OVERRUN,
  KS_ERROR_CRASHED,
  KS_ERROR_TIMED_OUT,
  KS_ERROR_LINK, /* to another computer */
} KsError;

GQuark ks_error_quark(void);

/* "timed-out", for JSON and the log; "failed" for an error of another domain. */
const char *ks_error_get_key(const GError *error);

/* Of what is told without failing: a compiler's message, a notice, a finding. */
typedef enum {
  KS_SEVERITY_NOTE,
  KS_SEVERITY_WARNING,
  KS_SEVERITY_ERROR,
} KsSeverity;

/* The list of KsChoice that a failed load offers, which survives g_error_copy(). NULL for any other
 * error, and for none. */
GPtrArray *ks_error_get_choices(const GError *error);
void ks_error_set_choices(GError *error, GPtrArray *choices);

/* Likewise, the name of the buffer whose file offers those choices. */
const char *ks_error_get_buffer(const GError *error);
void ks_error_set_buffer(GError *error, const char *name);

/* Sets an error of KS_ERROR and is FALSE, so that a check can end in one statement. */
#define ks_fail(error, code, ...) (g_set_error((error), KS_ERROR, (code), __VA_ARGS__), FALSE)

/* The same, for functions that return a pointer. */
#define ks_fail_null(error, code, ...) (g_set_error((error), KS_ERROR, (code), __VA_ARGS__), NULL)

/* Sets up the locale, translations and signals. Every main() calls it first. */
void ks_init(void);

/* Seconds on a monotonic clock, finer than g_get_monotonic_time()'s microseconds. */
double ks_now(void);

/* Replaces an owned string with a copy of `value`, which may be NULL. */
void ks_set_string(char **slot, const char *value);

/* Runs the statement after it with `name`, a `Type *`, set to each item of a GPtrArray. */
#define ks_foreach(Type, name, array)                                                              \
  for (Type **name##_at = (Type **)(array)->pdata, *name = NULL;                                   \
       name##_at != NULL && name##_at < (Type **)(array)->pdata + (array)->len &&                  \
       ((name = *name##_at), TRUE);                                                                \
       name##_at++)
