#include "run/chain/ks-chain-result.h"

#include "model/experiment/ks-chain.h"
#include "model/result/ks-verdict.h"

static const KsResult *
get_result(const KsLinks *links, guint index)
{
  return ((KsLinkRun *)ks_links_get_runs(links)->pdata[index])->prepared->result;
}

/* The last link's buffers keep their own names. */
static char *
name_buffer(const char *name, guint index, guint last)
{
  return index == last && !g_str_equal(name, KS_SCAN) ? g_strdup(name)
                                                      : g_strdup_printf("%u:%s", index + 1, name);
}

static void
add_comparisons(GPtrArray *to, GPtrArray *from, guint index, guint last)
{
  ks_foreach (KsComparison, comparison, from) {
    KsComparison *copy = ks_comparison_copy(comparison);

    g_free(copy->buffer);
    copy->buffer = name_buffer(comparison->buffer, index, last);
    g_ptr_array_add(to, copy);
  }
}

static void
append_text(char **slot, const char *heading, const char *text)
{
  g_autofree char *earlier = *slot;

  *slot = g_strconcat(earlier != NULL ? earlier : "", earlier != NULL ? "\n" : "", heading, "\n",
                      text, NULL);
}

/* Each line says whose it is, so that the history can tell what changed. */
static void
append_lines(char **slot, const char *title, const char *text)
{
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  GString *all = g_string_new(*slot);

  for (char **line = lines; *line != NULL; line++)
    g_string_append_printf(all, "%s%s · %s", all->len > 0 ? "\n" : "", title, *line);
  g_free(*slot);
  *slot = g_string_free(all, FALSE);
}

static void
add_outputs(KsResult *result, const KsLinkRun *run, guint index, guint last)
{
  GPtrArray *buffers = run->prepared->result->buffers;

  for (guint i = 0; i < buffers->len; i++) {
    const KsResultBuffer *own = buffers->pdata[i];
    g_autofree char *name = name_buffer(own->name, index, last);

    if (own->after == NULL)
      continue;

    KsResultBuffer *buffer = ks_result_add_buffer(
        result, name, index == last && i == run->output_index ? KS_ROLE_OUTPUT : KS_ROLE_SCRATCH);
    buffer->after = ks_array_ref(own->after);
    buffer->reference = ks_array_ref_if_set(own->reference);
  }
}

static void
add_notices(KsResult *result, const KsLinkRun *run, const char *title, gboolean is_first)
{
  ks_foreach (KsNotice, notice, run->prepared->result->notices) {
    /* What is said of the scan is said by the first link. */
    if (!is_first && g_str_equal(notice->code, KS_NOTICE_BURNED_IN) &&
        ks_result_has_notice(result, notice->code))
      continue;
    ks_result_add_notice(result, notice->severity, notice->code, "%s · %s", title, notice->text)
        ->about = g_strdup(notice->about);
  }
}

static void
add_link(KsResult *result, const KsExperiment *link, const KsLinkRun *run, guint index, guint last)
{
  const KsResult *own = run->prepared->result;
  g_autofree char *name = ks_link_dup_title(link);
  g_autofree char *title = g_strdup_printf("%u. %s", index + 1, name),
                  *heading = g_strconcat("// ", title, NULL);
  g_autofree char *printed =
      g_strconcat(result->printed != NULL ? result->printed : "", own->printed, NULL);
  g_autofree char *titles = g_strjoin(" → ", result->title != NULL ? result->title : name,
                                      result->title != NULL ? name : NULL, NULL);

  ks_set_string(&result->title, titles);
  ks_set_string(&result->software, own->software);
  ks_set_string(&result->printed, printed);
  append_text(&result->source, heading, own->source);
  append_lines(&result->setup, title, own->setup);
  append_lines(&result->options, title, own->options);
  result->printed_dropped += own->printed_dropped;
  result->converting += own->converting;
  result->network.seconds += own->network.seconds;
  result->network.bytes += own->network.bytes;
  result->network.here_seconds =
      own->network.here_seconds > 0 && (index == 0 || result->network.here_seconds > 0)
          ? result->network.here_seconds + own->network.here_seconds
          : 0;
  result->tolerance = MAX(result->tolerance, own->tolerance);
  result->workload.launches += own->workload.launches;
  result->workload.bytes += own->workload.bytes;
  ks_foreach (char, path, own->data_paths)
    g_ptr_array_add(result->data_paths, g_strdup(path));
  add_outputs(result, run, index, last);
  add_comparisons(result->comparisons, own->comparisons, index, last);
  add_notices(result, run, title, index == 0);
}

/* After a projection, it is that and not the scan on which a mask lies. */
static void
add_reshaped_input(KsResult *result, const KsLinks *links, guint last)
{
  GPtrArray *runs = ks_links_get_runs(links);

  for (guint i = last; i-- > 0;) {
    KsArray *output = ((KsLinkRun *)runs->pdata[i])->output->array;
    const KsData *input =
        i > 0 ? ((KsLinkRun *)runs->pdata[i - 1])->output : ks_links_get_scan(links);

    if (output->count != input->array->count && !input->array->colour) {
      g_autofree char *name = g_strdup_printf("%u:input", i + 2);

      ks_result_add_buffer(result, name, KS_ROLE_INPUT)->before = ks_array_ref(output);
      return;
    }
  }
}

static void
warn_of_detours(KsResult *result, const KsLinks *links, guint last)
{
  g_autoptr(GString) numbers = g_string_new(NULL);

  for (guint i = 0; i <= last; i++) {
    const KsLinkRun *run = ks_links_get_runs(links)->pdata[i];

    if (run->goes_by_host && run->prepared->request.device->kind != KS_DEVICE_CPU)
      g_string_append_printf(numbers, "%s%u", numbers->len > 0 ? ", " : "", i + 1);
  }
  if (numbers->len > 0)
    ks_result_add_notice(
        result, KS_SEVERITY_WARNING, "by-host",
        _("Filters that get their input through the computer’s memory: %s. That "
          "is so between OpenCL and CUDA, and where the device cannot convert or hold the "
          "data. The copies are in the time."),
        numbers->str);
}

KsResult *
ks_chain_result_new(const KsExperiment *chain, const KsLinks *links, guint last)
{
  if (chain->links == NULL)
    return ks_result_ref((KsResult *)get_result(links, 0));

  KsResult *result = ks_result_new();
  result->source_name = ks_experiment_dup_source_name(chain);
  g_ptr_array_add(result->data_paths, g_strdup(ks_chain_get_scan(chain)->path));
  ks_result_add_buffer(result, KS_SCAN, KS_ROLE_INPUT)->before =
      ks_array_ref(ks_links_get_scan(links)->array);
  for (guint i = 0; i <= last; i++)
    add_link(result, chain->links->pdata[i], ks_links_get_runs(links)->pdata[i], i, last);
  add_reshaped_input(result, links, last);
  warn_of_detours(result, links, last);
  return result;
}

/* As many as each part has. */
static void
add_samples(KsSamples *sum, GPtrArray *parts, gsize offset)
{
  for (guint i = 0;; i++) {
    double seconds = 0;

    ks_foreach (KsTiming, part, parts) {
      const GArray *values = G_STRUCT_MEMBER(KsSamples, part, offset).values;

      if (i >= values->len)
        return;
      seconds += g_array_index(values, double, i);
    }
    ks_samples_add(sum, seconds);
  }
}

/* The part that makes the least of the CPU names the whole, so that nothing is claimed for it. */
static KsDevice *
dup_common_device(GPtrArray *parts)
{
  static const int rank[] = {
      [KS_ROUTE_SCALAR] = 0, [KS_ROUTE_DRIVER] = 1, [KS_ROUTE_WIDENED] = 2, [KS_ROUTE_NATIVE] = 3};
  g_autoptr(GPtrArray) runtimes = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  const KsDevice *least = ((KsTiming *)parts->pdata[0])->device;

  ks_foreach (KsTiming, part, parts) {
    least = rank[part->device->route] < rank[least->route] ? part->device : least;
    if (!g_ptr_array_find_with_equal_func(runtimes, part->device->runtime, g_str_equal, NULL))
      g_ptr_array_add(runtimes, part->device->runtime);
  }

  KsDevice *device = ks_device_copy(least);
  g_free(device->runtime);
  device->runtime = g_strjoinv(" + ", (GStrv)runtimes->pdata);
  return device;
}

static KsTiming *
add_up(GPtrArray *parts, const KsExperiment *chain)
{
  g_autoptr(KsDevice) device = dup_common_device(parts);
  KsTiming *sum = ks_timing_new(device, 0);

  for (guint i = 0; i < parts->len; i++) {
    const KsTiming *part = parts->pdata[i];
    g_autofree char *title = ks_link_dup_title(chain->links->pdata[i]);

    ks_timing_add_first_run(sum, part);
    add_comparisons(sum->comparisons, part->comparisons, i, parts->len - 1);
    sum->threads = MAX(sum->threads, part->threads);
    sum->cores_are_shared |= part->cores_are_shared;
    sum->is_reference |=
        part->is_reference && ks_comparisons_find_mismatch(part->comparisons) != NULL;
    sum->at_least += part->state == KS_TIMING_DONE ? part->total.median : part->at_least;
    if (part->state > sum->state) {
      sum->state = part->state;
      g_free(sum->problem);
      sum->problem = g_strdup_printf("%u. %s · %s", i + 1, title, part->problem);
    }
  }
  g_ptr_array_set_size(sum->steps, 0);
  if (sum->state != KS_TIMING_DONE)
    return sum;
  sum->at_least = 0;
  add_samples(&sum->kernel, parts, offsetof(KsTiming, kernel));
  add_samples(&sum->launch, parts, offsetof(KsTiming, launch));
  add_samples(&sum->total, parts, offsetof(KsTiming, total));
  return sum;
}

static const KsTiming *
find_best(const KsResult *result)
{
  g_autoptr(KsVerdict) verdict = ks_verdict_new(result);
  GPtrArray *tried = result->baselines;

  /* If all have failed, one of them says why. */
  return verdict->baseline != NULL || tried->len == 0 ? verdict->baseline
                                                      : tried->pdata[tried->len - 1];
}

/* A CPU's best opponent is itself, so the native versions are a bar of their own. */
static const KsTiming *
find_native_beside_cpu(const KsResult *result)
{
  ks_foreach (KsTiming, timing, result->baselines) {
    if (ks_timing_is_cpu(result->device) && ks_timing_is_on(timing, KS_ROUTE_NATIVE) &&
        timing != find_best(result))
      return timing;
  }
  return NULL;
}

void
ks_chain_result_add_baselines(KsResult *result, const KsExperiment *chain, const KsLinks *links)
{
  const KsTiming *(*const finders[])(const KsResult *) = {find_native_beside_cpu, find_best};

  for (gsize kind = 0; kind < G_N_ELEMENTS(finders); kind++) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    const KsTiming *part;

    while (parts->len < chain->links->len &&
           (part = finders[kind](get_result(links, parts->len))) != NULL)
      g_ptr_array_add(parts, (gpointer)part);
    if (parts->len == chain->links->len)
      g_ptr_array_add(result->baselines, add_up(parts, chain));
  }
  if (chain->links->len > 1 && result->device->total.median > 0 && result->baselines->len > 0)
    ks_result_add_notice(
        result, KS_SEVERITY_NOTE, "summed",
        _("The chain was timed as a whole. The baseline is the sum of its filters’ "
          "times, each checked on the same input as the device had."));
}

const KsResultBuffer *
ks_chain_result_find_output(const KsResult *result, const KsExperiment *experiment,
                            const char *name, GError **error)
{
  g_autofree char *last =
      g_strdup_printf("%u:", experiment->links != NULL ? experiment->links->len : 0);
  const KsResultBuffer *found = ks_result_find_buffer(result, name);
  g_autoptr(GString) names = g_string_new(NULL);

  if (found == NULL && g_str_has_prefix(name, last))
    found = ks_result_find_buffer(result, name + strlen(last));
  if (found != NULL)
    return found;
  ks_foreach (KsResultBuffer, buffer, result->buffers) {
    if (buffer->after != NULL)
      g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", buffer->name);
  }
  return ks_fail_null(error, KS_ERROR_USAGE, _("There is no output “%s”. Choose one of: %s."), name,
                      names->str);
}
