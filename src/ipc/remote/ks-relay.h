/* The server's end of ks-host.h: it starts a worker for each channel, and passes the calls on. */
#pragma once

#include "base/ks-json.h"

/* A request that needs no worker. `kept` lasts as long as the channel. */
typedef struct {
  const char *name;
  json_t *(*run)(const json_t *args, GData **kept, GCancellable *cancellable, GError **error);
} KsRelayOp;

/* Drivers keep what they compile, and a kernel's source with it, where these say. Ends in NULL. */
extern const char *const ks_driver_cache_variables[];

/* Serves until the client hangs up or falls silent, and then leaves no process and no file. `ops`
 * ends with a NULL name. `about` is added to the hello. */
void ks_relay_serve(GInputStream *input, GOutputStream *output, const KsRelayOp *ops,
                    json_t *about);
