#include "machine/facts/ks-mode.h"

#define CLASS_VGA 0x0300

const char ks_mode_by_hand_risk[] =
    N_("High risk: NVIDIA does not document this value, and changing it has left cards stopped "
       "with problem code 43. Export the key first, and keep your monitors on another card.");

const char *
ks_card_get_mode(const KsCard *card)
{
  const char *mode = ks_json_get_text(card->nvml, "driver_model");

  return g_str_equal(mode, "none") ? "" : mode;
}

const char *
ks_card_get_next_mode(const KsCard *card)
{
  const char *pending = ks_json_get_text(card->nvml, "pending_driver_model");

  return *pending != '\0' ? pending : ks_card_get_mode(card);
}

gboolean
ks_card_has_display(const KsCard *card)
{
  return ks_json_get_bool(card->nvml, "display_active") ||
         ks_json_get_bool(card->nvml, "display_attached") ||
         ks_json_get_bool(card->pci, "has_monitor");
}

/* NVML has no question for this. Of the GeForce cards, NVIDIA gives TCC to the Titans alone. */
static gboolean
is_consumer(const KsCard *card)
{
  g_autofree char *name = ks_card_dup_name(card);

  return g_regex_match_simple("^(?!.*titan).*geforce", name, G_REGEX_CASELESS, 0);
}

static gboolean
stays_in_wddm(const json_t *facts, const json_t *adapter)
{
  const json_t *gpu;
  size_t i;

  json_array_foreach (json_object_get(json_object_get(facts, "nvml"), "gpus"), i, gpu) {
    const char *next = ks_card_get_next_mode(&(KsCard){.nvml = gpu});

    if (json_equal(json_object_get(gpu, "address"), json_object_get(adapter, "address")))
      return *next == '\0' || g_str_equal(next, "WDDM");
  }
  return TRUE;
}

/* A Tesla is a "3D controller", with no outputs. Unplugged or not, the last VGA card is needed. */
static gboolean
is_only_display_card(const json_t *facts, const KsCard *card)
{
  const json_t *other;
  size_t i;

  json_array_foreach (json_object_get(json_object_get(facts, "pci"), "cards"), i, other) {
    if (other != card->pci && ks_json_get_int(other, "problem") == 0 &&
        (ks_json_get_bool(other, "has_monitor") || ks_json_get_int(other, "class") == CLASS_VGA) &&
        stays_in_wddm(facts, other))
      return FALSE;
  }
  return card->pci != NULL &&
         (ks_card_has_display(card) || ks_json_get_int(card->pci, "class") == CLASS_VGA);
}

static gboolean
has_nvidias_driver(const KsCard *card)
{
  return card->nvml != NULL ||
         (g_ascii_strcasecmp(ks_json_get_text(card->pci, "driver"), "nvlddmkm") == 0 &&
          ks_json_get_int(card->pci, "problem") == 0);
}

KsModeVerdict
ks_mode_judge(const json_t *facts, const KsCard *card, const char *mode)
{
  const json_t *nvml = json_object_get(facts, "nvml");
  gboolean to_wddm = g_str_equal(mode, "WDDM");

  if (!ks_facts_are_of_windows(facts) || !has_nvidias_driver(card) ||
      ks_facts_get_state(nvml) == KS_STATE_PENDING)
    return KS_MODE_NO_CHOICE;
  if (g_str_equal(mode, ks_card_get_next_mode(card)))
    return KS_MODE_ALREADY;
  if (g_str_equal(mode, "MCDM") && !ks_json_get_bool(nvml, "knows_mcdm"))
    return KS_MODE_NO_CHOICE;
  if (!to_wddm && is_only_display_card(facts, card) && ks_card_has_display(card))
    return KS_MODE_ONLY_DISPLAY;
  if (!to_wddm && is_consumer(card))
    return KS_MODE_CONSUMER;
  if (!to_wddm && ks_card_has_display(card))
    return KS_MODE_HAS_DISPLAY;
  if (!to_wddm && is_only_display_card(facts, card) &&
      !g_str_equal(ks_card_get_mode(card), "TCC") && !g_str_equal(ks_card_get_mode(card), "MCDM"))
    return KS_MODE_ONLY_DISPLAY;
  if (*ks_card_get_mode(card) == '\0' || *ks_json_get_text(card->nvml, "uuid") == '\0' ||
      !ks_json_get_bool(nvml, "can_switch"))
    return g_str_equal(mode, "TCC") ? KS_MODE_BY_HAND : KS_MODE_NO_CHOICE;
  return to_wddm && ks_json_get_int(card->nvml, "compute_mode") != 0 ? KS_MODE_NOT_SHARED
                                                                     : KS_MODE_ALLOWED;
}

const char *
ks_mode_explain(const char *mode)
{
  if (g_str_equal(mode, "WDDM"))
    return _("In WDDM mode the card can draw the desktop as well as compute. In return, Windows "
             "may reset it when a kernel runs for more than a few seconds.");
  if (g_str_equal(mode, "TCC"))
    return _("In TCC mode the card only computes, and Windows puts no time limit on its kernels. "
             "It cannot drive a display or draw 3D views, and Task Manager and WSL do not see it.");
  if (g_str_equal(mode, "MCDM"))
    return _("In MCDM mode the card only computes: it cannot drive a display or draw 3D views. "
             "This is NVIDIA’s successor to TCC, and needs a recent card, driver and Windows.");
  return _("The driver reports a mode that this version of Kernelscope does not know.");
}

const char *
ks_mode_explain_verdict(KsModeVerdict verdict)
{
  switch (verdict) {
  case KS_MODE_CONSUMER:
    return _("GeForce cards have no TCC mode: NVIDIA keeps it for Tesla, Quadro, Titan and their "
             "successors.");
  case KS_MODE_HAS_DISPLAY:
    return _("It drives a display, so it must stay in WDDM. To switch it, first plug its monitors "
             "into the other card.");
  case KS_MODE_ONLY_DISPLAY:
    return _("It is this computer’s only display card, so it must stay in WDDM.");
  case KS_MODE_NOT_SHARED:
    return _("It can go to WDDM only while its compute mode is the default.");
  case KS_MODE_BY_HAND:
    return _("NVIDIA’s management library cannot switch this card, so Kernelscope cannot either.");
  default:
    return NULL;
  }
}

const char *
ks_card_get_registry_key(const KsCard *card)
{
  const char *key = ks_json_get_text(card->pci, "registry_key");

  /* It goes into a command, and may come from a snapshot. */
  return g_regex_match_simple("^HKEY_LOCAL_MACHINE\\\\SYSTEM\\\\CurrentControlSet\\\\Control\\\\"
                              "Class\\\\\\{[[:xdigit:]-]{36}\\}\\\\[0-9]{4}\\z",
                              key, G_REGEX_RAW, 0)
             ? key
             : NULL;
}

char *
ks_mode_describe_by_hand(const KsCard *card)
{
  const char *key = ks_card_get_registry_key(card);

  if (key == NULL)
    return NULL;
  return g_strdup_printf(_("Some old Tesla and Quadro cards are reported to enter TCC when, in "
                           "Registry Editor, you set the DWORD “AdapterType” to 2 in this card’s "
                           "key and restart:\n\n%s\n\n%s"),
                         key, _(ks_mode_by_hand_risk));
}
