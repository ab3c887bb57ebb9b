#include "machine/facts/ks-cards.h"

#define CLASS_ACCELERATOR 0x1200

static const char *
get_maker(guint vendor_id)
{
  switch (vendor_id) {
  case KS_VENDOR_NVIDIA:
    return "NVIDIA";
  case KS_VENDOR_AMD:
    return "AMD";
  case KS_VENDOR_INTEL:
    return "Intel";
  default:
    return NULL;
  }
}

static void
card_free(gpointer data)
{
  g_ptr_array_unref(((KsCard *)data)->offers);
  g_free(data);
}

static KsCard *
add_card(GPtrArray *cards, const char *address, guint vendor_id)
{
  KsCard *card = g_new0(KsCard, 1);

  card->address = address != NULL ? address : "";
  card->vendor_id = vendor_id;
  card->offers = g_ptr_array_new();
  g_ptr_array_add(cards, card);
  return card;
}

static KsCard *
find_card(GPtrArray *cards, const char *address, const char *uuid)
{
  g_autofree char *nvml_uuid = g_strconcat("GPU-", uuid, NULL);

  ks_foreach (KsCard, card, cards) {
    if ((*card->address != '\0' && g_strcmp0(card->address, address) == 0) ||
        g_str_equal(ks_json_get_text(card->nvml, "uuid"), nvml_uuid))
      return card;
  }
  return NULL;
}

static gboolean
may_be(const KsCard *card, const KsDriverDevice *offer)
{
  return (card->pci != NULL || card->nvml != NULL) &&
         card->vendor_id == ks_json_get_int(offer->properties, "CL_DEVICE_VENDOR_ID");
}

/* Older drivers give no address. That leaves no doubt if there is one card of that make. */
static KsCard *
guess_card(GPtrArray *cards, const KsDriverDevice *offer)
{
  g_autoptr(GPtrArray) candidates = g_ptr_array_new();

  ks_foreach (KsCard, card, cards) {
    if (may_be(card, offer))
      g_ptr_array_add(candidates, card);
  }
  if (candidates->len == 1)
    return candidates->pdata[0];
  ks_foreach (KsCard, card, candidates)
    card->has_twin = TRUE;
  return NULL;
}

static void
place_offer(GPtrArray *cards, KsDriverDevice *offer)
{
  KsCard *card = find_card(cards, offer->address, offer->uuid);

  if (card == NULL && offer->address == NULL && offer->device->kind == KS_DEVICE_GPU)
    card = guess_card(cards, offer);
  if (card == NULL)
    card =
        add_card(cards, offer->address, ks_json_get_int(offer->properties, "CL_DEVICE_VENDOR_ID"));
  g_ptr_array_add(card->offers, offer);
}

static int
compare_cards(gconstpointer a, gconstpointer b)
{
  const KsCard *first = *(KsCard *const *)a, *second = *(KsCard *const *)b;
  int order = ks_card_can_compute(second) - ks_card_can_compute(first);

  return order != 0 ? order : strcmp(first->address, second->address);
}

GPtrArray *
ks_cards_join(const json_t *facts, GPtrArray *offers)
{
  GPtrArray *cards = g_ptr_array_new_with_free_func(card_free);
  const json_t *seen;
  size_t i;

  json_array_foreach (json_object_get(json_object_get(facts, "pci"), "cards"), i, seen)
    add_card(cards, ks_json_get_text(seen, "address"), ks_json_get_int(seen, "vendor_id"))->pci =
        seen;

  json_array_foreach (json_object_get(json_object_get(facts, "nvml"), "gpus"), i, seen) {
    const char *address = ks_json_get_text(seen, "address");
    KsCard *card = find_card(cards, address, NULL);

    (card != NULL ? card : add_card(cards, address, KS_VENDOR_NVIDIA))->nvml = seen;
  }

  ks_foreach (KsDriverDevice, offer, offers) {
    if (offer->device->kind != KS_DEVICE_CPU)
      place_offer(cards, offer);
  }
  g_ptr_array_sort(cards, compare_cards);
  return cards;
}

static char *
name_from_bus(const KsCard *card)
{
  const char *maker = get_maker(card->vendor_id);
  const char *model = ks_json_get_text(card->pci, "name");
  const char *service = ks_json_get_text(card->pci, "driver");

  if (maker == NULL)
    maker = ks_json_get_text(card->pci, "vendor");

  /* Without the maker's driver, Windows has only a name such as "3D Video Controller". */
  gboolean is_generic = json_object_get(card->pci, "has_monitor") != NULL && *maker != '\0' &&
                        (*service == '\0' || g_ascii_strcasecmp(service, "BasicDisplay") == 0);
  if (*model == '\0' || is_generic)
    return g_strchug(g_strdup_printf(_("%s card %04x:%04x"), maker, card->vendor_id,
                                     (guint)ks_json_get_int(card->pci, "device_id")));

  /* In "GA102 [GeForce RTX 3090]", people know the part in brackets. */
  g_auto(GStrv) parts = g_strsplit_set(model, "[]", 3);
  if (parts[1] != NULL)
    model = parts[1];
  if (strncmp(model, maker, strcspn(maker, " ")) == 0)
    return ks_name_tidy(model);
  return g_strjoin(" ", maker, model, NULL);
}

char *
ks_card_dup_name(const KsCard *card)
{
  if (*ks_json_get_text(card->nvml, "name") != '\0')
    return ks_json_dup_text(card->nvml, "name");
  if (card->offers->len > 0)
    return g_strdup(((KsDriverDevice *)card->offers->pdata[0])->device->name);
  return name_from_bus(card);
}

gboolean
ks_card_is_gpu(const KsCard *card)
{
  if (card->offers->len > 0)
    return ((KsDriverDevice *)card->offers->pdata[0])->device->kind == KS_DEVICE_GPU;

  /* AMD's data-centre GPUs call themselves accelerators. */
  return ks_json_get_int(card->pci, "class") != CLASS_ACCELERATOR ||
         card->vendor_id == KS_VENDOR_AMD;
}

gboolean
ks_card_can_compute(const KsCard *card)
{
  return card->offers->len > 0 || (ks_card_is_gpu(card) && get_maker(card->vendor_id) != NULL);
}
