#include "runner/ks-sampling.h"

#include "ipc/ks-channel.h"
#include "ipc/ks-worker.h"

/* Waking the parent disturbs a CPU under test, so samples are sent in batches. */
#define BATCH_SECONDS 0.25

/* Up to a batch's worth of samples come before the one that may never end. */
static void
send_batch(json_t *samples, double done, double timeout)
{
  ks_channel_emit(json_pack("{sO sf sf}", "samples", samples, "done", done, "timeout",
                            timeout + BATCH_SECONDS + KS_ANSWER_SECONDS));
  json_array_clear(samples);
}

void
ks_sampling_announce(double timeout)
{
  g_autoptr(json_t) none = json_array();

  send_batch(none, 0, timeout);
}

gboolean
ks_sampling_run(const KsSampling *full, double timeout, gboolean brief, GError **error)
{
  g_autoptr(json_t) batch = json_array();
  KsSampling series = *full;
  double start = ks_now(), sent = start, done = 0;

  if (brief) {
    series.enough /= 5;
    series.budget /= 20;
  }
  for (guint count = 1; done < 1; count++) {
    json_t *sample = json_object();

    json_array_append_new(batch, sample);
    if (!series.take(sample, error))
      return FALSE;
    done = ks_sampling_get_share_done(&series, count, ks_now() - start);
    if (done == 1 || ks_now() - sent > BATCH_SECONDS) {
      send_batch(batch, series.from + done * (series.to - series.from), timeout);
      sent = ks_now();
    }
  }
  return TRUE;
}
