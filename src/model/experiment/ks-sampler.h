/* How a sampler_t argument reads an image, and the words that say so. */
#pragma once

#include "base/ks-base.h"

typedef enum {
  KS_SAMPLER_FILTER,      /* nearest, linear */
  KS_SAMPLER_ADDRESSING,  /* clamp_to_edge, clamp, repeat, mirrored_repeat, none */
  KS_SAMPLER_COORDINATES, /* pixels, normalized */
  KS_SAMPLER_N_SETTINGS,
} KsSamplerSetting;

/* For each setting, an index into its words above; the first is the default. */
typedef struct {
  guint choices[KS_SAMPLER_N_SETTINGS];
} KsSampler;

/* Takes those words or OpenCL's CLK_ constants, in any order. `sampler` is set even on failure. */
gboolean ks_sampler_parse(const char *text, KsSampler *sampler, GError **error);
char *ks_sampler_to_string(const KsSampler *sampler);
