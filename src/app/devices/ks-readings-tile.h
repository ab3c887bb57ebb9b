/* One live reading: its name, its value, and a chart of the last minute. */
#pragma once

#include "machine/facts/ks-readings.h"

#include <adwaita.h>

/* How many samples a chart is wide. */
#define KS_READINGS_HISTORY 60

#define KS_TYPE_READINGS_TILE (ks_readings_tile_get_type())
G_DECLARE_FINAL_TYPE(KsReadingsTile, ks_readings_tile, KS, READINGS_TILE, AdwBin)

KsReadingsTile *ks_readings_tile_new(const KsReading *reading);

/* `history` is an array of samples, the newest last. */
void ks_readings_tile_show(KsReadingsTile *self, const json_t *history);
