/* Joins what the PCI bus, NVML and OpenCL each say into physical cards. */
#pragma once

#include "machine/facts/ks-facts.h"

#define KS_VENDOR_NVIDIA 0x10de
#define KS_VENDOR_AMD 0x1002
#define KS_VENDOR_INTEL 0x8086

/* Any of the three sources may know nothing of a card. All this belongs to the facts or offers. */
typedef struct {
  const char *address; /* "" if unknown */
  guint vendor_id;
  const json_t *pci, *nvml;
  GPtrArray *offers; /* KsDriverDevice */
  gboolean has_twin; /* a device that does not say where it is might be this card */
} KsCard;

/* Every KsCard, in the order of the bus, those that can compute first. Offers of the CPU are left
 * out. */
GPtrArray *ks_cards_join(const json_t *facts, GPtrArray *offers);

char *ks_card_dup_name(const KsCard *card);

/* FALSE for a neural processor or an FPGA, say. */
gboolean ks_card_is_gpu(const KsCard *card);

/* Whether OpenCL can be expected to offer it, unlike a server's display chip. */
gboolean ks_card_can_compute(const KsCard *card);
