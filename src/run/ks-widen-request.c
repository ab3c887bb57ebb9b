#include "run/ks-widen-request.h"

#include "ipc/ks-worker.h"
#include "source/ks-include-expander.h"

#define WIDEN_TIMEOUT 60.0

/* Along each axis, the largest in any round. `first` is where a round's sizes begin. */
static json_t *
describe_sizes(const KsPlanStep *step, const gsize *usual, guint first)
{
  const gsize *rounds = step->by_round != NULL ? (const gsize *)step->by_round->data : NULL;
  json_t *sizes = json_array();

  for (guint axis = 0; axis < 3; axis++) {
    gsize largest = axis < step->n_axes ? usual[axis] : MIN(usual[0], 1);

    for (gsize i = first + axis;
         rounds != NULL && axis < step->n_axes && i < step->by_round->len / sizeof *rounds; i += 6)
      largest = MAX(largest, rounds[i]);
    json_array_append_new(sizes, json_integer((json_int_t)largest));
  }
  return sizes;
}

/* A software texture is built for its size, its format and its sampler, which follows it. */
static json_t *
describe_textures(const KsPlanStep *step)
{
  json_t *textures = json_object(), *texture = NULL;

  ks_foreach (KsPlanArg, arg, step->args) {
    if (arg->param->slot.is_texture)
      json_object_set_new(textures, arg->param->name,
                          texture = ks_fill_describe_image(arg->buffer));
    else if (arg->param->kind == KS_PARAM_SAMPLER)
      json_object_set_new(texture, "sampler", ks_sampler_to_json(&arg->sampler));
  }
  return textures;
}

static json_t *
describe_step(const KsPlanStep *step)
{
  gboolean is_cuda = step->kernel->language == KS_LANGUAGE_CUDA;

  return json_pack("{so so so so* so*}", "kernel", ks_json_text(step->kernel->name), "global",
                   describe_sizes(step, step->global, 0), "local",
                   describe_sizes(step, step->local, 3), "signature",
                   is_cuda ? ks_kernel_to_json(step->kernel) : NULL, "textures",
                   is_cuda ? describe_textures(step) : NULL);
}

static json_t *
describe(const KsExperiment *experiment, const KsExpandedSource *expanded, const KsPlan *plan,
         KsWidening widening)
{
  g_autofree char *folder =
      experiment->source_path != NULL ? g_path_get_dirname(experiment->source_path) : g_strdup("");
  gboolean has_large_buffers = FALSE;
  json_t *steps = json_array();

  ks_foreach (KsPlanBuffer, buffer, plan->buffers)
    has_large_buffers |= buffer->bytes > G_MAXINT32;
  ks_foreach (KsPlanStep, step, plan->steps)
    json_array_append_new(steps, describe_step(step));

  gboolean is_cuda = plan->program->language == KS_LANGUAGE_CUDA;
  return json_pack("{sb sb sb so so so sb so}", "shaken", widening == KS_WIDEN_SHAKEN, "scalar",
                   widening == KS_WIDEN_ONE_LANE, "cuda", is_cuda, "source",
                   ks_json_text(is_cuda ? plan->program->device_source : expanded->text), "options",
                   ks_json_text(expanded->options), "folder", ks_json_path(folder), "large_buffers",
                   has_large_buffers, "steps", steps);
}

static json_t *
refuse(KsWidening widening, const char *obstacle, GError **error)
{
  return ks_fail_null(error, KS_ERROR_BUILD,
                      widening == KS_WIDEN_ONE_LANE ? _("The kernel cannot run on the CPU: %s.")
                                                    : _("The kernel was not vectorised: %s."),
                      obstacle);
}

json_t *
ks_widen_plan(const KsExperiment *experiment, const KsPlan *plan, const char *host,
              KsWidening widening, json_t *last, GCancellable *cancellable, GError **error)
{
  g_autoptr(KsExpandedSource) expanded = ks_expand_includes(experiment, error);
  g_autoptr(json_t) question =
      expanded != NULL ? describe(experiment, expanded, plan, widening) : NULL;
  g_autoptr(GError) cause = NULL;

  if (json_equal(question, json_object_get(last, "question")))
    return json_incref(last);

  g_autoptr(KsWorker) worker = question != NULL ? ks_worker_new(host, NULL, error) : NULL;
  if (worker == NULL)
    return NULL;

  g_autoptr(json_t) reply = ks_worker_call(worker, "widen", json_incref(question), WIDEN_TIMEOUT,
                                           NULL, NULL, cancellable, &cause);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  if (g_error_matches(cause, KS_ERROR, KS_ERROR_LINK)) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
  }
  if (reply == NULL) {
    g_autofree char *clause = g_strdup_printf(_("the helper process stopped (%s)"), cause->message);

    return refuse(widening, clause, error);
  }
  if (json_object_get(reply, "obstacle") == NULL) {
    json_object_set(reply, "question", question);
    return g_steal_pointer(&reply);
  }

  const char *obstacle = ks_json_get_text(reply, "obstacle");
  if (ks_json_get_int(reply, "line") <= 0)
    return refuse(widening, obstacle, error);

  KsOrigin origin = ks_expanded_source_locate(expanded, ks_json_get_int(reply, "line"));
  g_autofree char *clause =
      g_strdup_printf(_("%s (%s, line %u)"), obstacle, origin.file, origin.line);
  return refuse(widening, clause, error);
}
