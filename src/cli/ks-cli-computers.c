/* kernelscope-cli computers */
#include "cli/ks-cli-host.h"
#include "cli/ks-cli.h"

/* A number of -1, or a NULL, was not given. */
static gboolean
change(const KsComputer *given, GError **error)
{
  g_autoptr(KsComputer) computer = ks_computers_dup(given->name, error);

  if (computer == NULL)
    return FALSE;
  if (given->program != NULL)
    ks_set_string(&computer->program, given->program);
  if (given->partition != NULL)
    ks_set_string(&computer->partition, given->partition);
  if (given->account != NULL)
    ks_set_string(&computer->account, given->account);
  computer->gpus = given->gpus != -1 ? given->gpus : computer->gpus;
  computer->cores = given->cores != -1 ? given->cores : computer->cores;
  computer->minutes = given->minutes != -1 ? given->minutes : computer->minutes;
  computer->allows_data |= given->allows_data;
  computer->is_cluster |= given->partition != NULL || given->account != NULL || given->gpus != -1 ||
                          given->cores != -1 || given->minutes != -1;
  return ks_computers_save(computer, error);
}

static void
print_computers(GPtrArray *computers)
{
  json_t *list = json_array();
  g_autoptr(json_t) document = json_pack("{si so}", "version", 1, "computers", list);

  ks_foreach (KsComputer, computer, computers) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    if (computer->is_cluster)
      ks_computer_add_slurm_options(computer, builder);

    g_auto(GStrv) options = g_strv_builder_end(builder);
    g_autofree char *slurm = g_strjoinv(" ", options);
    json_array_append_new(list, json_pack("{so so sb so}", "name", ks_json_text(computer->name),
                                          "program", ks_json_text(computer->program), "allows_data",
                                          computer->allows_data, "slurm", ks_json_text(slurm)));
    if (!ks_cli_wants_json())
      ks_cli_print("%s: %s %s %s\n", computer->name,
                   computer->allows_data ? _("Data may go there.") : _("No data may go there yet."),
                   computer->program, slurm);
  }
  if (ks_cli_wants_json())
    ks_cli_print_json(document);
  else if (computers->len == 0)
    ks_cli_print("%s\n", _("No computer has been added."));
}

KsExit
ks_cli_computers(GStrv *argv)
{
  g_autoptr(KsComputer) given =
      ks_computer_copy(&(KsComputer){.gpus = -1, .cores = -1, .minutes = -1});
  g_autofree char *removed = NULL;
  const GOptionEntry entries[] = {
      {"add", 0, 0, G_OPTION_ARG_STRING, &given->name, N_("Add a computer, or change it"),
       N_("NAME")},
      {"remove", 0, 0, G_OPTION_ARG_STRING, &removed, N_("Forget a computer"), N_("NAME")},
      {"program", 0, 0, G_OPTION_ARG_STRING, &given->program, N_("Where kernelscope-cli is there"),
       N_("PATH")},
      {"allow-data", 0, 0, G_OPTION_ARG_NONE, &given->allows_data,
       N_("Agree, now and for later, that your data’s values go to that computer")},
      KS_SLURM_ENTRIES(given),
      G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GError) error = NULL;

  if (!ks_cli_parse(argv, "", _("Lists, adds or removes the computers that --host can use."),
                    entries, 0, &error) ||
      (removed != NULL && !ks_computers_remove(removed, &error)) ||
      (given->name != NULL && !change(given, &error)))
    return ks_cli_fail(error);

  g_autoptr(GPtrArray) computers = ks_computers_load(&error);
  if (computers == NULL)
    return ks_cli_fail(error);
  print_computers(computers);
  return KS_EXIT_DONE;
}
