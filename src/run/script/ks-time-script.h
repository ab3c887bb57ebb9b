/* The last part of a run whose request has a script; for any other, these do nothing. What goes
 * wrong with the script is told in the result, so only cancelling fails. */
#pragma once

#include "run/chain/ks-links.h"

gboolean ks_time_script(KsPrepared *prepared, GError **error);

/* `result` is that of the whole chain. */
gboolean ks_time_script_for_chain(const KsRunRequest *request, const KsLinks *links,
                                  KsResult *result, GError **error);
