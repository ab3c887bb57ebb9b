#include "app/devices/ks-scanner.h"

#include "machine/scan/ks-scan.h"

struct _KsScanner {
  GObject parent_instance;
  json_t *facts;
  GCancellable *scan, *tests; /* each NULL while that half is not under way */
  gboolean needs_tests;
  gboolean are_tests_outdated; /* those under way belong to an earlier scan */
  gboolean is_paused;
};

/* Facts on their way from a task's thread. */
typedef struct {
  GTask *task;
  json_t *facts;
} Report;

static guint changed_signal;

G_DEFINE_FINAL_TYPE(KsScanner, ks_scanner, G_TYPE_OBJECT)

static void
set_facts(KsScanner *self, json_t *facts)
{
  json_decref(self->facts);
  self->facts = json_incref(facts);
}

static void
deliver_report(gpointer data)
{
  g_autofree Report *report = data;
  g_autoptr(GTask) task = report->task;
  g_autoptr(json_t) facts = report->facts;
  KsScanner *self = g_task_get_source_object(task);

  if (g_task_get_completed(task) || g_cancellable_is_cancelled(g_task_get_cancellable(task)))
    return;
  set_facts(self, facts);
  g_signal_emit(self, changed_signal, 0);
}

static void
on_progress(const json_t *facts, gpointer task)
{
  Report report = {g_object_ref(task), json_deep_copy(facts)};

  g_idle_add_once(deliver_report, g_memdup2(&report, sizeof report));
}

static void
free_facts(gpointer facts)
{
  json_decref(facts);
}

static void
test_in_thread(GTask *task, gpointer self, gpointer facts, GCancellable *cancellable)
{
  g_task_return_boolean(task, ks_scan_test_devices(facts, on_progress, task, cancellable, NULL));
}

static void advance(KsScanner *self);

static void
on_tested(GObject *source, GAsyncResult *result, gpointer data)
{
  KsScanner *self = KS_SCANNER(source);
  GTask *task = G_TASK(result);

  if (!self->are_tests_outdated) {
    set_facts(self, g_task_get_task_data(task));
    self->needs_tests = !g_task_propagate_boolean(task, NULL);
  }
  g_clear_object(&self->tests);
  advance(self);
}

static void
advance(KsScanner *self)
{
  if (self->needs_tests && !self->is_paused && self->tests == NULL) {
    self->tests = g_cancellable_new();
    self->are_tests_outdated = FALSE;

    g_autoptr(GTask) task = g_task_new(self, self->tests, on_tested, NULL);
    g_task_set_task_data(task, json_deep_copy(self->facts), free_facts);
    g_task_run_in_thread(task, test_in_thread);
  }
  g_signal_emit(self, changed_signal, 0);
}

static void
scan_in_thread(GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  g_task_return_pointer(task, ks_scan_facts(on_progress, task, cancellable, NULL), free_facts);
}

static void
on_scanned(GObject *source, GAsyncResult *result, gpointer data)
{
  KsScanner *self = KS_SCANNER(source);
  g_autoptr(json_t) facts = g_task_propagate_pointer(G_TASK(result), NULL);

  if (facts == NULL)
    return;
  g_clear_object(&self->scan);
  set_facts(self, facts);
  self->needs_tests = TRUE;
  advance(self);
}

void
ks_scanner_stop(KsScanner *self)
{
  g_cancellable_cancel(self->scan);
  g_cancellable_cancel(self->tests);
  g_clear_object(&self->scan);
  self->needs_tests = FALSE;
  self->are_tests_outdated = TRUE;
}

void
ks_scanner_start(KsScanner *self)
{
  ks_scanner_stop(self);
  self->scan = g_cancellable_new();

  g_autoptr(GTask) task = g_task_new(self, self->scan, on_scanned, NULL);
  g_task_run_in_thread(task, scan_in_thread);
  advance(self);
}

void
ks_scanner_set_paused(KsScanner *self, gboolean is_paused)
{
  if (self->is_paused == is_paused)
    return;
  self->is_paused = is_paused;
  if (is_paused)
    g_cancellable_cancel(self->tests);
  else if (self->needs_tests)
    advance(self);
}

json_t *
ks_scanner_get_facts(KsScanner *self)
{
  return self->facts;
}

gboolean
ks_scanner_is_scanning(KsScanner *self)
{
  return self->scan != NULL;
}

gboolean
ks_scanner_is_testing(KsScanner *self)
{
  return self->tests != NULL;
}

static void
ks_scanner_finalize(GObject *object)
{
  json_decref(KS_SCANNER(object)->facts);
  G_OBJECT_CLASS(ks_scanner_parent_class)->finalize(object);
}

static void
ks_scanner_class_init(KsScannerClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = ks_scanner_finalize;
  changed_signal = g_signal_new("changed", KS_TYPE_SCANNER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void
ks_scanner_init(KsScanner *self)
{
}
