#include "cli/ks-cli-script.h"

#include "base/ks-file.h"
#include "run/ks-prepare.h"
#include "run/script/ks-starting-script.h"

gboolean
ks_cli_script_check(const KsCliScript *options, gboolean once, GError **error)
{
  if ((options->path != NULL) + (options->time != NULL) + (once ? 1 : 0) > 1)
    return ks_fail(error, KS_ERROR_USAGE,
                   _("Give only one of --against, --against-time and --once."));
  return options->python == NULL || options->path != NULL ||
         ks_fail(error, KS_ERROR_USAGE, _("--python needs a script. Add --against FILE.py."));
}

static gboolean
save_starting_file(const char *path, KsCliRequest *request, GError **error)
{
  g_autofree char *name = g_filename_display_name(path);
  g_autoptr(KsPrepared) prepared = NULL;

  if (!request->targets.force && g_file_test(path, G_FILE_TEST_EXISTS))
    return ks_fail(error, KS_ERROR_FILE,
                   _("“%s” exists already. Choose another name, or add --force."), name);
  if (request->experiment->links == NULL) {
    KsRunRequest planning = request->run;

    planning.purpose = KS_PURPOSE_PLAN;
    prepared = ks_prepare(&planning, NULL, error);
    request->run.bind = planning.bind;
    if (prepared == NULL)
      return FALSE;
  }

  g_autofree char *text =
      ks_starting_script_new(request->experiment, prepared != NULL ? prepared->plan : NULL, NULL);
  return ks_file_write(path, text, -1, error);
}

gboolean
ks_cli_script_prepare(KsCliScript *options, KsCliRequest *request, GError **error)
{
  if (options->path != NULL &&
      !ks_targets_check(&request->targets, (char *[]){options->path, NULL}, error))
    return FALSE;
  ks_targets_add(&request->targets, options->starting_path);
  if (options->starting_path != NULL && !save_starting_file(options->starting_path, request, error))
    return FALSE;
  if (options->path == NULL && options->time == NULL)
    return TRUE;

  g_autofree char *time = options->time != NULL ? g_utf8_make_valid(options->time, -1) : NULL;
  options->script = time != NULL ? ks_script_new_typed(time, error)
                                 : ks_script_new(options->path, options->python, error);
  request->run.script = options->script;
  return options->script != NULL;
}

void
ks_cli_script_clear(KsCliScript *options)
{
  g_free(options->path);
  g_free(options->python);
  g_free(options->time);
  g_free(options->starting_path);
  g_clear_pointer(&options->script, ks_script_unref);
}
