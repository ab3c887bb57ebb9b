#include "cli/ks-cli-host.h"
#include "cli/ks-cli.h"
#include "machine/facts/ks-cards.h"
#include "machine/facts/ks-readings.h"
#include "machine/scan/ks-monitor.h"

static json_t *
sample_cards(const json_t *facts)
{
  g_autoptr(KsMachine) machine = ks_machine_read(facts);
  g_autoptr(GPtrArray) offers = ks_machine_list_offers(machine);
  g_autoptr(GPtrArray) cuda_offers = ks_cuda_list_offers(machine, offers);
  g_autoptr(GPtrArray) cards = ks_cards_join(machine, offers, cuda_offers);
  json_t *list = json_array();

  ks_foreach (KsCard, card, cards) {
    if (*card->address == '\0')
      continue;

    g_autoptr(KsMonitor) monitor = ks_monitor_new(ks_cli_get_host(), card->address);
    g_autofree char *name = ks_card_dup_name(card);
    json_array_append_new(list, json_pack("{so so so}", "name", ks_json_text(name), "address",
                                          ks_json_text(card->address), "readings",
                                          ks_monitor_sample(monitor, NULL)));
  }
  return list;
}

static void
print_reading(const char *label, const char *value)
{
  ks_cli_print("  %s: %s\n", label, value != NULL ? value : _("Unknown"));
}

static void
print_card(const json_t *card)
{
  const json_t *sample = json_object_get(card, "readings");
  g_autofree char *link = ks_readings_format_link(sample);

  ks_cli_print("%s (%s)\n", ks_json_get_text(card, "name"), ks_json_get_text(card, "address"));
  for (gsize i = 0; i < KS_N_READINGS; i++) {
    g_autofree char *value = ks_reading_format(&ks_readings[i], sample);

    print_reading(_(ks_readings[i].label), value);
  }
  print_reading(_("PCIe link"), link);
}

KsExit
ks_cli_readings(GStrv *argv)
{
  g_autoptr(GError) error = NULL;
  const json_t *card;
  size_t i;

  if (!ks_cli_parse(argv, "", _("Shows what each card is doing now."),
                    (GOptionEntry[]){KS_HOST_ENTRIES, G_OPTION_ENTRY_NULL}, 0, &error))
    return ks_cli_fail(error);

  g_autoptr(json_t) facts = ks_cli_scan(FALSE, &error);
  if (facts == NULL)
    return ks_cli_fail(error);

  json_t *cards = sample_cards(facts);
  g_autoptr(json_t) document = json_pack("{si so}", "version", 1, "cards", cards);

  if (ks_cli_wants_json()) {
    ks_cli_print_json(document);
    return KS_EXIT_DONE;
  }
  json_array_foreach (cards, i, card)
    print_card(card);
  if (json_array_size(cards) == 0)
    ks_cli_print("%s\n", _("No card was found."));
  return KS_EXIT_DONE;
}
