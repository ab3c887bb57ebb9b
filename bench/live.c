/* How long the live picture takes to follow a value, beside a run that starts from nothing.
 * Usage: live EXAMPLE PARAMETER FROM TO [SIZE [HOST]] */
#include "model/experiment/ks-examples.h"
#include "present/slices/ks-slice.h"
#include "workspace/ks-workspace.h"

#define ROUNDS 30
#define PANE 700

static KsArray *
find_output(const KsResult *result)
{
  ks_foreach (KsResultBuffer, buffer, result->buffers) {
    if (buffer->after != NULL)
      return buffer->after;
  }
  g_error("There is no output.");
}

/* Until the middle slice of the new output has been rendered. */
static double
wait_for_picture(KsLive *live, double start)
{
  g_autoptr(KsResult) last = ks_live_get_result(live, 0);

  if (last != NULL)
    ks_result_ref(last);
  while (ks_live_get_state(live) == KS_LIVE_WORKING && ks_live_get_result(live, 0) == last)
    g_main_context_iteration(NULL, TRUE);
  if (ks_live_get_result(live, 0) == last)
    g_error("%s", ks_live_get_error(live) != NULL ? ks_live_get_error(live)->message
                                                  : "It is too slow to follow.");

  KsLayer layer = ks_layer_of(find_output(ks_live_get_result(live, 0)), NULL);
  KsView view = ks_view_of(layer.array);
  KsPeek plane = ks_view_locate_slice(&view, layer.array);
  view.size[0] = view.size[1] = PANE;
  cairo_surface_destroy(ks_slice_render(&view, &layer, &(KsColourScale){0, 1}));
  ks_live_look(live, &plane);
  return ks_now() - start;
}

static void
connect_to(KsWorkspace *workspace, const char *name)
{
  const KsRemote *remote = ks_remotes_find(workspace->remotes, name);

  ks_remotes_connect(workspace->remotes, name);
  while (remote != NULL && remote->state != KS_REMOTE_CONNECTED &&
         remote->state != KS_REMOTE_FAILED)
    g_main_context_iteration(NULL, TRUE);
  if (remote == NULL || remote->state == KS_REMOTE_FAILED)
    g_error("%s", remote != NULL ? remote->node->summary : "Add that computer first.");
}

int
main(int argc, char **argv)
{
  ks_init();

  KsExperiment *experiment = argc >= 5 ? ks_examples_open(argv[1]) : NULL;
  if (experiment == NULL)
    g_error("Usage: live EXAMPLE PARAMETER FROM TO [SIZE [HOST]]");

  g_autoptr(KsWorkspace) workspace = ks_workspace_new(NULL);
  double from = g_ascii_strtod(argv[3], NULL), to = g_ascii_strtod(argv[4], NULL);
  KsSamples times = {0};

  ks_settings_set(experiment->parameters, "size", argc > 5 ? argv[5] : "512");
  ks_settings_set(experiment->parameters, argv[2], argv[3]);
  ks_document_replace(workspace->document, ks_saved_state_new(experiment, NULL));
  if (argc > 6)
    connect_to(workspace, argv[6]);
  while (ks_scanner_is_scanning(workspace->scanner) || ks_scanner_needs_tests(workspace->scanner) ||
         ks_document_is_building(workspace->document))
    g_main_context_iteration(NULL, TRUE);

  double start = ks_now();
  ks_live_run(workspace->live, FALSE);
  double first = wait_for_picture(workspace->live, start);
  for (int i = 1; i <= ROUNDS; i++) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    ks_settings_set(experiment->parameters, argv[2],
                    g_ascii_dtostr(text, sizeof text, from + (to - from) * i / ROUNDS));
    start = ks_now();
    ks_document_edited(workspace->document);
    ks_samples_add(&times, wait_for_picture(workspace->live, start));
  }
  g_print("%s on %s: %.1f ms (quartiles %.1f to %.1f), %.3f of the first run's %.0f ms\n", argv[1],
          ks_device_choice_get_device(workspace->choice)->name, 1e3 * times.median, 1e3 * times.q1,
          1e3 * times.q3, times.median / first, 1e3 * first);
  g_array_unref(times.values);
  return 0;
}
