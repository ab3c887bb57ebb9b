#include "app/kernel/ks-live-view.h"

#include "app/kernel/ks-notices.h"
#include "app/kernel/ks-widgets.h"
#include "app/viewer/ks-viewer-window.h"
#include "app/viewer/ks-viewer.h"
#include "model/experiment/ks-chain.h"
#include "model/experiment/ks-examples.h"
#include "workspace/ks-data-names.h"

/* A run that ends sooner is not announced, so that nothing blinks while a slider is dragged. */
#define QUIET_MS 400

struct _KsLiveView {
  AdwBin parent_instance;

  GtkLabel *data_name, *nothing, *status_text;
  GtkCheckButton *shows_last;
  GtkStack *stack;
  KsViewer *viewer;
  GtkWidget *not_run, *status, *open_button;
  GtkImage *status_icon;
  GtkButton *status_button;

  KsDocument *document;
  KsLive *live;
  KsResult *result; /* what is shown: this, or else the data, or neither */
  KsData *data;
  guint quiet, looking;
  gboolean is_long; /* the picture has been waiting for longer than that */
};

G_DEFINE_FINAL_TYPE(KsLiveView, ks_live_view, ADW_TYPE_BIN)

/* Counts the links up to the one that should be in view. */
static guint
count_links_in_view(KsLiveView *self)
{
  GPtrArray *links = ks_document_get_whole(self->document)->links;

  return links == NULL                                   ? 1
         : gtk_check_button_get_active(self->shows_last) ? links->len
                                                         : ks_document_get_selected(self->document);
}

/* Until a link has its output, the one before it stays in view. */
static KsResult *
find_result(KsLiveView *self, guint count)
{
  while (count > 0) {
    KsResult *result = ks_live_get_result(self->live, --count);

    if (result != NULL && ks_result_find_viewable(result, NULL) != NULL)
      return result;
  }
  return NULL;
}

static gboolean
is_draft(const KsResult *result)
{
  return result != NULL && ks_result_find_viewable(result, NULL)->is_draft;
}

static void
show_values(KsLiveView *self, KsResult *result, KsData *data)
{
  const KsBuffer *file = ks_document_find_main_file(self->document);
  gboolean is_new = result != self->result || (result == NULL && data != self->data);

  g_autoptr(KsResult) last_result = self->result;
  g_autoptr(KsData) last_data = self->data;
  self->result = result != NULL ? ks_result_ref(result) : NULL;
  self->data = result == NULL && data != NULL ? ks_data_ref(data) : NULL;
  if (is_new && result != NULL) {
    ks_viewer_show_buffer(self->viewer, result, ks_result_find_viewable(result, NULL));
    if (!is_draft(result))
      ks_viewer_follow(GTK_WIDGET(self), result);
  } else if (is_new && data != NULL) {
    ks_viewer_show_input(self->viewer, data->array, file->name);
  }
  ks_viewer_set_stale(self->viewer,
                      result != NULL && !ks_live_is_current(self->live, result->time));
  gtk_widget_set_sensitive(self->open_button, !is_draft(result));
  gtk_stack_set_visible_child(self->stack, result != NULL || data != NULL
                                               ? GTK_WIDGET(self->viewer)
                                               : GTK_WIDGET(self->nothing));
}

static void
set_status(KsLiveView *self, KsSeverity severity, const char *text, const char *button)
{
  g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);

  gtk_widget_set_visible(self->status, text != NULL);
  gtk_label_set_text(self->status_text, g_strchomp(valid));
  gtk_image_set_from_icon_name(self->status_icon, ks_severity_icon_name(severity));
  gtk_widget_set_css_classes(GTK_WIDGET(self->status_icon),
                             (const char *[]){ks_severity_key(severity), NULL});
  gtk_widget_set_visible(GTK_WIDGET(self->status_icon), severity > KS_SEVERITY_NOTE);
  gtk_widget_set_visible(GTK_WIDGET(self->status_button), button != NULL);
  if (button != NULL)
    gtk_button_set_label(self->status_button, button);
}

/* An empty mask is an answer, and the figures say so. */
static const char *
find_warning(KsLiveView *self)
{
  ks_foreach (KsNotice, notice, self->result->notices) {
    if (notice->severity > KS_SEVERITY_NOTE && !g_str_equal(notice->code, KS_NOTICE_VALUES_LOST))
      return notice->text;
  }
  return NULL;
}

/* What shapes a chain's output, and is otherwise said only in a folded form. */
static const char *
find_remark_on_scan(KsLiveView *self)
{
  if (ks_document_get_whole(self->document)->links == NULL)
    return NULL;
  ks_foreach (KsNotice, notice, self->result->notices) {
    if (g_str_has_suffix(notice->text, ks_plan_get_grey_note()))
      return _("The filters see this colour picture in grey.");
  }
  return ks_array_summarize(ks_result_find_buffer(self->result, KS_SCAN)->before)->n_nan > 0
             ? _("The scan has NaNs. A blur spreads them, and a threshold leaves them outside.")
             : NULL;
}

static void
show_status(KsLiveView *self, KsLiveState state)
{
  gboolean has_output = self->result != NULL;
  const GError *error = ks_live_get_error(self->live);
  const char *warning = has_output ? find_warning(self) : NULL;

  switch (state) {
  case KS_LIVE_CURRENT:
    set_status(self, KS_SEVERITY_WARNING,
               has_output && warning == NULL ? find_remark_on_scan(self) : warning, NULL);
    break;
  case KS_LIVE_WORKING:
    set_status(self, KS_SEVERITY_NOTE, self->is_long ? ks_live_get_phase(self->live) : NULL,
               _("Stop"));
    break;
  case KS_LIVE_FAILED:
    set_status(self, ks_error_needs_choice(error) ? KS_SEVERITY_WARNING : KS_SEVERITY_ERROR,
               error->message, NULL);
    break;
  case KS_LIVE_UNASKED:
    set_status(self, KS_SEVERITY_NOTE,
               has_output ? _("This picture is from before your change.") : NULL, _("Update"));
    break;
  case KS_LIVE_EDITED:
    set_status(self, KS_SEVERITY_NOTE, _("New or edited source runs only when you ask."),
               _("Update"));
    break;
  case KS_LIVE_SLOW:
    set_status(self, KS_SEVERITY_NOTE, _("This takes too long to follow each change."),
               _("Update"));
    break;
  }
}

static void refresh(KsLiveView *self);

static void
end_quiet(gpointer data)
{
  KsLiveView *self = data;

  self->quiet = 0;
  self->is_long = TRUE;
  refresh(self);
}

static void
time_waiting(KsLiveView *self, gboolean is_working, gboolean has_news)
{
  if (!is_working || has_news) {
    g_clear_handle_id(&self->quiet, g_source_remove);
    self->is_long = FALSE;
  }
  if (is_working && self->quiet == 0 && !self->is_long)
    self->quiet = g_timeout_add_once(QUIET_MS, end_quiet, self);
}

static void
refresh(KsLiveView *self)
{
  const KsExperiment *whole = ks_document_get_whole(self->document);
  const KsBuffer *file = ks_document_find_main_file(self->document);
  g_autoptr(GError) failure = NULL;
  g_autoptr(KsData) data = ks_document_dup_main_data(self->document, &failure);
  g_autofree char *name = file != NULL ? ks_data_name_describe(file) : NULL;
  guint count = count_links_in_view(self);
  KsResult *result = find_result(self, count);
  KsLiveState state = ks_live_get_state(self->live);
  gboolean has_values = data != NULL && !data->array->untyped && data->array->count > 0;

  ks_live_watch(self->live, MAX(count, 1) - 1);
  time_waiting(self, state == KS_LIVE_WORKING, result != self->result);
  show_values(self, result, has_values ? data : NULL);
  show_status(self, state);
  gtk_widget_set_visible(self->not_run, state == KS_LIVE_UNASKED && result == NULL && count > 0);
  ks_label_show_text(self->data_name, name);
  gtk_label_set_text(self->nothing, name != NULL && data == NULL && failure == NULL
                                        ? _("Reading…")
                                        : _("There is no picture yet."));
  gtk_widget_set_visible(GTK_WIDGET(self->shows_last),
                         whole->links != NULL &&
                             ks_document_get_selected(self->document) < whole->links->len);
  gtk_widget_set_visible(GTK_WIDGET(self),
                         whole->links != NULL || name != NULL || result != NULL ||
                             (state != KS_LIVE_UNASKED && state != KS_LIVE_CURRENT));
  ks_viewer_check_age(GTK_WIDGET(self));
}

static void
look(gpointer data)
{
  KsLiveView *self = data;
  KsPeek plane = ks_viewer_locate_slice(self->viewer);

  self->looking = 0;
  ks_live_look(self->live, &plane);
}

/* Not at once, since the viewer moves while it is being given a result. */
static void
on_moved(KsLiveView *self)
{
  if (self->looking == 0)
    self->looking = g_idle_add_once(look, self);
}

static void
on_status_clicked(KsLiveView *self)
{
  if (ks_live_get_state(self->live) == KS_LIVE_WORKING)
    ks_live_cancel(self->live);
  else
    gtk_widget_activate_action(GTK_WIDGET(self), "win.run", NULL);
}

static void
open_viewer(KsLiveView *self)
{
  if (self->result != NULL)
    ks_viewer_show_result(GTK_WIDGET(self), self->result,
                          ks_result_find_viewable(self->result, NULL));
  else if (self->data != NULL)
    ks_viewer_show_array(GTK_WIDGET(self), self->data->array,
                         ks_viewer_get_content(self->viewer)->name);
}

KsLiveView *
ks_live_view_new(KsWorkspace *workspace)
{
  KsLiveView *self = g_object_new(KS_TYPE_LIVE_VIEW, "visible", FALSE, NULL);

  self->document = g_object_ref(workspace->document);
  self->live = g_object_ref(workspace->live);
  g_signal_connect_object(self->live, "changed", G_CALLBACK(refresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->viewer, "moved", G_CALLBACK(on_moved), self, G_CONNECT_SWAPPED);
  return self;
}

static void
ks_live_view_dispose(GObject *object)
{
  g_clear_handle_id(&KS_LIVE_VIEW(object)->quiet, g_source_remove);
  g_clear_handle_id(&KS_LIVE_VIEW(object)->looking, g_source_remove);
  G_OBJECT_CLASS(ks_live_view_parent_class)->dispose(object);
}

static void
ks_live_view_finalize(GObject *object)
{
  KsLiveView *self = KS_LIVE_VIEW(object);

  g_clear_pointer(&self->result, ks_result_unref);
  g_clear_pointer(&self->data, ks_data_unref);
  g_object_unref(self->document);
  g_object_unref(self->live);
  G_OBJECT_CLASS(ks_live_view_parent_class)->finalize(object);
}

static void
ks_live_view_class_init(KsLiveViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = ks_live_view_dispose;
  G_OBJECT_CLASS(klass)->finalize = ks_live_view_finalize;
  g_type_ensure(KS_TYPE_VIEWER);
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/kernel/ks-live-view.ui");
  gtk_widget_class_bind_template_child(widget_class, KsLiveView, data_name);
  gtk_widget_class_bind_template_child(widget_class, KsLiveView, nothing);
  gtk_widget_class_bind_template_child(widget_class, KsLiveView, status_text);
  gtk_widget_class_bind_template_child(widget_class, KsLiveView, shows_last);
  gtk_widget_class_bind_template_child(widget_class, KsLiveView, stack);
  gtk_widget_class_bind_template_child(widget_class, KsLiveView, viewer);
  gtk_widget_class_bind_template_child(widget_class, KsLiveView, status);
  gtk_widget_class_bind_template_child(widget_class, KsLiveView, not_run);
  gtk_widget_class_bind_template_child(widget_class, KsLiveView, open_button);
  gtk_widget_class_bind_template_child(widget_class, KsLiveView, status_icon);
  gtk_widget_class_bind_template_child(widget_class, KsLiveView, status_button);
  gtk_widget_class_bind_template_callback(widget_class, refresh);
  gtk_widget_class_bind_template_callback(widget_class, on_status_clicked);
  gtk_widget_class_bind_template_callback(widget_class, open_viewer);
}

static void
ks_live_view_init(KsLiveView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  ks_viewer_make_compact(self->viewer, self->open_button);
}
