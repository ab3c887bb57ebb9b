/* The window's actions that study the open experiment, each in a window of its own. */
#include "app/devices/ks-feedback.h"
#include "app/ks-window-private.h"
#include "app/results/ks-saving.h"
#include "app/studies/ks-break-even.h"
#include "app/studies/ks-cohort-setup.h"
#include "app/studies/ks-export-study.h"

#include "app/studies/ks-measure-study.h"
#include "app/studies/ks-tune-view.h"

static void
open_tuning(GtkWidget *parent, KsRunRequest *request)
{
  ks_tune_view_open(parent, KS_WINDOW(parent)->workspace->document, request);
}

static void
open_cohort(GtkWidget *parent, KsRunRequest *request)
{
  KsWorkspace *workspace = KS_WINDOW(parent)->workspace;
  const GPtrArray *links = request->experiment->links;

  ks_cohort_setup_open(parent, request, ks_document_get_plan(workspace->document),
                       ks_live_get_result(workspace->live, links != NULL ? links->len - 1 : 0));
}

/* `open` takes the request, which ks_run_request_free() frees. */
static const struct {
  const char *action;
  void (*open)(GtkWidget *parent, KsRunRequest *request);
  gboolean takes_chains;
} studies[] = {
    {"sweep", ks_open_sweep},
    {"all-devices", ks_open_all_devices},
    {"export-project", ks_export_study_open},
    {"tune", open_tuning},
    {"apply-to-many", open_cohort, TRUE},
    {NULL},
};

static void
activate_study(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  KsWindow *self = data;
  gsize i = 0;

  while (g_strcmp0(studies[i].action, g_action_get_name(G_ACTION(action))) != 0)
    i++;
  ks_document_trust(self->workspace->document);
  ks_saving_protect(ks_window_get_experiment(self),
                    ks_document_get_inputs(self->workspace->document));
  studies[i].open(GTK_WIDGET(self), ks_workspace_dup_request(self->workspace));
}

static void
activate_measure(GSimpleAction *action, GVariant *id, gpointer data)
{
  KsWindow *self = data;
  g_autoptr(GError) error = NULL;

  ks_foreach (KsDevice, device, ks_device_choice_get_devices(self->workspace->choice)) {
    if (!g_str_equal(device->id, g_variant_get_string(id, NULL)))
      continue;
    if (ks_device_check_language(device, KS_LANGUAGE_OPENCL, &error))
      ks_measure_study_open(GTK_WIDGET(self), device);
    else
      ks_feedback_error(GTK_WIDGET(self), _("Could Not Measure the Device"), error);
    return;
  }
  adw_toast_overlay_add_toast(self->toasts, adw_toast_new(_("That device is no longer offered.")));
}

void
ks_window_update_studies(KsWindow *self)
{
  const KsWorkspace *workspace = self->workspace;
  gboolean is_free =
      !ks_job_queue_is_busy(workspace->queue) && !ks_scanner_is_scanning(workspace->scanner);
  const KsExperiment *experiment = ks_window_get_experiment(self);
  gboolean is_ready =
      is_free && experiment != NULL && ks_device_choice_get_device(workspace->choice) != NULL;

  ks_window_enable(self, "measure", is_free);
  for (gsize i = 0; studies[i].action != NULL; i++)
    ks_window_enable(self, studies[i].action,
                     is_ready && (experiment->links == NULL ||
                                  (studies[i].takes_chains && experiment->links->len > 0)));
}

void
ks_window_init_studies(KsWindow *self)
{
  g_action_map_add_action_entries(G_ACTION_MAP(self),
                                  &(GActionEntry){"measure", activate_measure, "s"}, 1, self);
  for (gsize i = 0; studies[i].action != NULL; i++)
    g_action_map_add_action_entries(G_ACTION_MAP(self),
                                    &(GActionEntry){studies[i].action, activate_study}, 1, self);
}
