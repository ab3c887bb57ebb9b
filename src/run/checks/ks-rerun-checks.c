#include "run/checks/ks-rerun-checks.h"

#include "base/ks-text.h"
#include "model/experiment/ks-examples.h"
#include "plan/ks-plan.h"
#include "run/checks/ks-compare-buffer.h"
#include "run/ks-failure.h"
#include "run/ks-watchdog.h"

#include <math.h>

/* No rerun starts that would end after this many seconds of checking. */
#define BUDGET 3.0

/* Beyond ten times a normal execution, before a rerun counts as hung. */
#define PATIENCE 10.0

/* With less of an output written than this, there is nothing to judge. */
#define LEAST_WRITTEN 0.1

/* A race can imitate a read out of bounds once, but hardly this often in a row. */
#define CONFIRMATIONS 3

/* Guard zones are numbered two a buffer: before it, then after it. */
enum {
  NO_ZONE = -1,
  EVERY_ZONE = -2
};

typedef struct {
  KsDeviceRun *device_run;
  const KsOutputs *first;
  const KsPlan *plan;
  GPtrArray *before;
  KsResult *result;
  double deadline, cost; /* the cost is that of the last rerun */
  gboolean out_of_time;
  GError *failure;
  gboolean *explained; /* for each buffer: whether it is known why it holds only zeros */
} Search;

typedef struct {
  gsize count, first;
} Tally;

static void
tally_add(Tally *tally, gsize index)
{
  if (tally->count++ == 0)
    tally->first = index;
}

static const char *
advise_tracing(const Search *search)
{
  return ks_language_advise_tracing(search->plan->program->language);
}

/* The outputs of one more execution, or NULL once the search has to end. `contents` may be NULL. */
static GPtrArray *
rerun(Search *search, GPtrArray *contents, int blank_zone)
{
  double start = ks_now();

  search->out_of_time = search->out_of_time || start + search->cost > search->deadline;
  if (search->out_of_time || search->failure != NULL)
    return NULL;

  json_t *buffers = json_array();
  for (int i = 0; i < (int)search->plan->buffers->len; i++) {
    KsArray *data = contents != NULL ? contents->pdata[i] : NULL;

    json_array_append_new(buffers,
                          json_pack("{sb sb so*}", "blank_before",
                                    blank_zone == EVERY_ZONE || blank_zone == 2 * i, "blank_after",
                                    blank_zone == EVERY_ZONE || blank_zone == 2 * i + 1, "data",
                                    data != NULL ? ks_array_to_json(data) : NULL));
  }
  GPtrArray *outputs = ks_device_run_again(search->device_run, search->plan, buffers,
                                           PATIENCE + 10 * search->cost, &search->failure);
  search->cost = ks_now() - start;
  return outputs;
}

/* The first output that differs beyond the tolerance; NULL if none does, or `outputs` is NULL. */
static KsComparison *
find_difference(const Search *search, GPtrArray *outputs, GPtrArray *expected)
{
  for (guint i = 0; outputs != NULL && i < outputs->len; i++) {
    const KsPlanBuffer *buffer = search->plan->buffers->pdata[i];
    const KsArray *got = outputs->pdata[i], *wanted = expected->pdata[i];

    if (got == NULL || wanted == NULL || memcmp(got->data, wanted->data, ks_array_bytes(got)) == 0)
      continue;

    g_autoptr(KsComparison) comparison =
        ks_compare_buffer(buffer, got, wanted, search->plan->tolerance, NULL);
    if (!comparison->matches)
      return g_steal_pointer(&comparison);
  }
  return NULL;
}

/* Whether a rerun gives `expected`. If it gives something else, that is reported. */
static gboolean
repeats(Search *search, int blank_zone, GPtrArray *expected)
{
  g_autoptr(GPtrArray) outputs = rerun(search, NULL, blank_zone);
  g_autoptr(KsComparison) difference = find_difference(search, outputs, expected);

  if (difference == NULL)
    return outputs != NULL;

  g_autofree char *count = ks_format_count(difference->n_different);
  g_autofree char *total = ks_format_count(difference->count);
  ks_result_add_notice(
      search->result, KS_SEVERITY_WARNING, "varies",
      _("%s differs from run to run, in %s of %s values; the first is at %s. "
        "Unless the order of atomic operations explains that, look for a race or a missing "
        "barrier. %s"),
      difference->buffer, count, total, difference->first_place, advise_tracing(search));
  return FALSE;
}

static char *
name_zone(Search *search)
{
  for (int zone = 0; zone < 2 * (int)search->plan->buffers->len; zone++) {
    const KsPlanBuffer *buffer = search->plan->buffers->pdata[zone / 2];
    g_autoptr(GPtrArray) outputs = buffer->takes == NULL ? rerun(search, NULL, zone) : NULL;
    g_autoptr(KsComparison) difference = find_difference(search, outputs, search->first->after);

    if (difference != NULL)
      return g_strdup_printf(zone % 2 == 0 ? _("The kernel reads before the start of %s.")
                                           : _("The kernel reads past the end of %s."),
                             buffer->name);
  }
  return g_strdup(_("The kernel reads outside a buffer."));
}

/* TRUE if the outputs are the same whatever lies around the buffers. */
static gboolean
check_reads(Search *search)
{
  g_autoptr(GPtrArray) outputs = rerun(search, NULL, EVERY_ZONE);
  g_autoptr(KsComparison) difference = find_difference(search, outputs, search->first->after);

  if (difference == NULL)
    return outputs != NULL;

  /* Something is wrong for certain, and finding out what is worth a longer wait. */
  search->deadline += 3 * BUDGET;
  for (int i = 0; i < CONFIRMATIONS; i++) {
    if (!repeats(search, EVERY_ZONE, outputs) || !repeats(search, NO_ZONE, search->first->after))
      return FALSE;
  }

  g_autofree char *cause = name_zone(search), *count = ks_format_count(difference->n_different);
  g_autofree char *total = ks_format_count(difference->count);
  ks_result_add_notice(search->result, KS_SEVERITY_WARNING, KS_NOTICE_READS_OUTSIDE,
                       _("%s What happens to lie there changes %s, in %s of %s values; the first "
                         "is at %s. %s"),
                       cause, difference->buffer, count, total, difference->first_place,
                       advise_tracing(search));
  return FALSE;
}

static gboolean
holds_a_zero(const KsArray *array)
{
  double values[KS_BLOCK];

  for (gsize start = 0; start < array->count; start += KS_BLOCK) {
    gsize count = ks_array_read_block(array, start, values);

    for (gsize i = 0; i < count; i++) {
      if (values[i] == 0)
        return TRUE;
    }
  }
  return FALSE;
}

static guint
count_steps_using(const KsPlan *plan, const KsPlanBuffer *buffer)
{
  guint count = 0;

  ks_foreach (KsPlanStep, step, plan->steps) {
    gboolean uses = FALSE;

    ks_foreach (KsPlanArg, arg, step->args)
      uses = uses || arg->buffer == buffer;
    count += uses;
  }
  return count;
}

/* Buffers that pass values between steps or rounds need not be filled, nor all of a struct. */
static gboolean
may_have_gaps(const Search *search, guint index)
{
  const KsPlanBuffer *buffer = search->plan->buffers->pdata[index];
  const KsArray *after = search->first->after->pdata[index];

  return g_array_index(search->first->roles, KsRole, index) == KS_ROLE_OUTPUT && after != NULL &&
         search->before->pdata[index] == NULL && !buffer->read_only && buffer->takes == NULL &&
         !buffer->param->is_struct && count_steps_using(search->plan, buffer) == 1 &&
         holds_a_zero(after);
}

/* An integer may serve as an index, so it stays small. A float must show through any sum. */
static double
choose_marker(KsArray *after)
{
  if (!ks_dtype_is_float(after->dtype))
    return 1;

  const KsSummary *summary = ks_array_summarize(after);
  double marker = 2 * fmax(fabs(summary->finite_min), fabs(summary->finite_max)) + 1;
  guint64 stored = 0;
  marker = fmin(marker, ks_dtype_info(after->dtype)->max);
  ks_dtype_write(after->dtype, &marker, 1, &stored);
  ks_dtype_read(after->dtype, &stored, 1, &marker);
  return marker;
}

static gboolean
fill_with(KsArray *array, gsize start, gsize count, gpointer marker)
{
  gsize size = ks_dtype_size(array->dtype), bytes = count * size;
  guint8 *part = (guint8 *)array->data + start * size;

  ks_dtype_write(array->dtype, marker, 1, part);
  for (gsize done = size; done < bytes; done *= 2)
    memcpy(part + done, part, MIN(done, bytes - done));
  return TRUE;
}

static KsArray *
make_markers(Search *search, guint index)
{
  KsArray *after = search->first->after->pdata[index];
  g_autoptr(KsArray) values = ks_array_new(after->dtype, &after->shape, &search->failure);
  double marker = choose_marker(after);

  if (values == NULL)
    return NULL;
  ks_array_fill(values, fill_with, &marker);
  return ks_fill_to_device(search->plan->buffers->pdata[index], values, &search->failure);
}

/* Counts the zeros that became markers. FALSE if a marker went into another value: then the kernel
 * builds on what the buffer holds, and a zero that stays is an answer. */
static gboolean
count_gaps(KsArray *first, const KsArray *marked, Tally *gaps)
{
  double marker = choose_marker(first), was[KS_BLOCK], now[KS_BLOCK];
  double slack = ks_dtype_is_float(first->dtype) ? marker / 1000 : 0;

  for (gsize start = 0; start < first->count; start += KS_BLOCK) {
    gsize count = ks_array_read_block(first, start, was);

    ks_array_read_block(marked, start, now);
    for (gsize i = 0; i < count; i++) {
      if (was[i] == 0 && now[i] == marker)
        tally_add(gaps, start + i);
      else if (fabs(was[i] - now[i]) > slack)
        return FALSE;
    }
  }
  return TRUE;
}

static void
report_gaps(Search *search, guint index, const KsArray *marked)
{
  const KsPlanBuffer *buffer = search->plan->buffers->pdata[index];
  KsArray *first = search->first->after->pdata[index];
  Tally gaps = {0};

  if (marked == NULL || !count_gaps(first, marked, &gaps) || gaps.count == 0)
    return;

  g_autofree char *count = ks_format_count(gaps.count), *total = ks_format_count(first->count);
  g_autofree char *place = ks_describe_place(first, gaps.first);
  search->explained[index] = TRUE;

  /* Zeros that the user chose may be the answer wherever the kernel leaves them. */
  gboolean is_empty = buffer->is_unset && buffer->param->is_stored &&
                      (double)(first->count - gaps.count) < LEAST_WRITTEN * (double)first->count;
  KsNotice *notice =
      gaps.count == first->count
          ? ks_result_add_notice(
                search->result, KS_SEVERITY_WARNING, KS_NOTICE_UNWRITTEN,
                _("%s was never written, and is all zeros. If it is an input, give it "
                  "data; if not, check the kernel’s conditions and sizes."),
                buffer->name)
          : ks_result_add_notice(
                search->result, KS_SEVERITY_WARNING, KS_NOTICE_UNWRITTEN,
                _("Part of %s was never written: %s of %s values; the first is at %s. "
                  "They show as zeros here, but could be anything in another program. "
                  "Check the number of threads and the buffer’s size, or fill it with zeros if "
                  "that is meant."),
                buffer->name, count, total, place);
  notice->about = is_empty ? g_strdup(buffer->name) : NULL;
}

/* Counters, bins and locks must start at zero: with markers they could overrun, or never open. */
static gboolean
uses_atomics(const KsPlan *plan)
{
  ks_foreach (KsPlanStep, step, plan->steps) {
    if (step->kernel->uses_atomics || !step->kernel->has_facts)
      return TRUE;
  }
  return FALSE;
}

static void
check_gaps(Search *search)
{
  g_autoptr(GPtrArray) markers = ks_array_list_new();
  gboolean any = FALSE;

  for (guint i = 0; i < search->plan->buffers->len; i++) {
    gboolean wanted = search->failure == NULL && may_have_gaps(search, i);

    g_ptr_array_add(markers, wanted ? make_markers(search, i) : NULL);
    any = any || wanted;
  }

  g_autoptr(GPtrArray) outputs = any ? rerun(search, markers, NO_ZONE) : NULL;
  for (guint i = 0; outputs != NULL && i < outputs->len; i++) {
    if (markers->pdata[i] != NULL)
      report_gaps(search, i, outputs->pdata[i]);
  }
}

/* Those in places where no input of the same size has one. */
static Tally
count_new_nans(const KsArray *after, GPtrArray *inputs_with_nans)
{
  double values[KS_BLOCK], given[KS_BLOCK];
  Tally nans = {0};

  for (gsize start = 0; start < after->count; start += KS_BLOCK) {
    gsize count = ks_array_read_block(after, start, values);

    ks_foreach (KsArray, input, inputs_with_nans) {
      gsize known = input->count == after->count ? ks_array_read_block(input, start, given) : 0;

      for (gsize i = 0; i < known; i++)
        values[i] = isnan(given[i]) ? 0 : values[i];
    }
    for (gsize i = 0; i < count; i++) {
      if (isnan(values[i]))
        tally_add(&nans, start + i);
    }
  }
  return nans;
}

static gboolean
has_nans(KsArray *array)
{
  return array != NULL && ks_dtype_is_float(array->dtype) && ks_array_summarize(array)->n_nan > 0;
}

static void
check_nans(Search *search, guint index)
{
  const KsPlanBuffer *buffer = search->plan->buffers->pdata[index];
  KsArray *after = search->first->after->pdata[index];
  g_autoptr(GPtrArray) suspects = g_ptr_array_new();

  if (!has_nans(after))
    return;
  ks_foreach (KsArray, input, search->before) {
    if (has_nans(input))
      g_ptr_array_add(suspects, input);
  }

  const char *cause = suspects->len > 0
                          ? _("They may have spread from the NaNs in the input.")
                          : _("Look for 0/0, or the root or logarithm of a negative number.");
  if (ks_array_summarize(after)->n_nan == after->count) {
    ks_result_add_notice(search->result, KS_SEVERITY_WARNING, KS_NOTICE_NEW_NANS,
                         _("Every value of %s is NaN (not a number). %s"), buffer->name, cause)
        ->about = g_strdup(buffer->name);
    return;
  }

  Tally nans = count_new_nans(after, suspects);
  if (nans.count == 0)
    return;

  g_autofree char *count = ks_format_count(nans.count), *total = ks_format_count(after->count);
  g_autofree char *place = ks_describe_place(after, nans.first);
  ks_result_add_notice(search->result, suspects->len > 0 ? KS_SEVERITY_NOTE : KS_SEVERITY_WARNING,
                       KS_NOTICE_NEW_NANS,
                       _("%s has new NaNs (not a number): %s of %s values; the first is at %s. %s"),
                       buffer->name, count, total, place, cause);
}

/* Where nothing at all changed, the run has said so already. What was declared an output, as a mask
 * is, may well be empty. */
static void
report_zeros(const Search *search)
{
  const KsOutputs *first = search->first;

  for (guint i = 0; first->any_changed && i < first->changed->len; i++) {
    if (!g_array_index(first->changed, gboolean, i) && !search->explained[i] &&
        g_array_index(first->roles, KsRole, i) == KS_ROLE_OUTPUT &&
        search->before->pdata[i] == NULL &&
        ((KsPlanBuffer *)search->plan->buffers->pdata[i])->role != KS_ROLE_OUTPUT)
      ks_result_add_notice(
          search->result, KS_SEVERITY_WARNING, "still-zeros",
          _("%s is all zeros, before the run and after it. If it is an input, give it data."),
          ((KsPlanBuffer *)search->plan->buffers->pdata[i])->name);
  }
}

void
ks_rerun_checks(KsPrepared *prepared, KsDeviceRun *device_run)
{
  const KsPlan *plan = prepared->plan;
  KsResult *result = prepared->result;
  g_autofree gboolean *explained = g_new0(gboolean, plan->buffers->len);
  Search search = {.device_run = device_run,
                   .plan = plan,
                   .before = prepared->before,
                   .first = prepared->outputs,
                   .result = result,
                   .deadline = ks_now() + BUDGET,
                   .cost = result->device->total.median,
                   .explained = explained};

  g_debug("run: looking for mistakes");
  ks_prepared_report(_("Looking for mistakes"), 1, prepared);
  /* Our own kernels have tests for these, and a native version to differ from. */
  if (ks_experiment_is_built_in(prepared->request.experiment))
    g_clear_pointer(&device_run, ks_device_run_unref);
  if (device_run != NULL && repeats(&search, NO_ZONE, search.first->after))
    check_reads(&search);
  if (device_run != NULL && !search.out_of_time && !uses_atomics(plan))
    check_gaps(&search);
  g_clear_pointer(&device_run, ks_device_run_unref);

  report_zeros(&search);
  for (guint i = 0; i < plan->buffers->len && !g_cancellable_is_cancelled(prepared->cancellable);
       i++)
    check_nans(&search, i);

  prepared->was_reset = search.failure != NULL && ks_error_is_reset(search.failure);
  if (prepared->was_reset)
    ks_result_add_notice(result, KS_SEVERITY_WARNING, "watchdog-reset",
                         _("In an extra run, made after the timing to look for mistakes: %s"),
                         search.failure->message);
  else if (search.failure != NULL)
    ks_result_add_notice(result, KS_SEVERITY_NOTE, "checks-cut-short",
                         _("An extra run, made after the timing to look for mistakes, did not "
                           "finish. The kernel may rely on outputs that start as zeros, or read "
                           "out of bounds. %s"),
                         advise_tracing(&search));
  else if (search.out_of_time)
    ks_result_add_notice(result, KS_SEVERITY_NOTE, "checks-cut-short",
                         _("One run takes too long for all the extra runs that look for unwritten "
                           "or varying output. Smaller data gets them all."));
  g_clear_error(&search.failure);
}
