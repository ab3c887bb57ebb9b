/* A pipe from a child. GLib reads those in threads that nothing can interrupt, so a worker stuck
 * in a driver would hold its parent too. This one is read with overlapped calls. */
#pragma once

#include "base/windows/ks-win32.h"

#define KS_TYPE_PIPE (ks_pipe_get_type())
G_DECLARE_FINAL_TYPE(KsPipe, ks_pipe, KS, PIPE, GInputStream)

/* Only asynchronous reads can be cancelled. `far_end` gets the handle that a child can inherit and
 * write to. */
GInputStream *ks_pipe_new(HANDLE *far_end, GError **error);
