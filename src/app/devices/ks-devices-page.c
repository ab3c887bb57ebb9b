#include "app/devices/ks-devices-page.h"

#include "app/devices/ks-compare-window.h"
#include "app/devices/ks-device-details.h"
#include "app/devices/ks-feedback.h"
#include "app/devices/ks-snapshot-files.h"
#include "machine/facts/ks-facts.h"
#include "machine/facts/ks-snapshot.h"
#include "machine/fixes/ks-fixes.h"
#include "machine/tree/ks-tree.h"

struct _KsDevicesPage {
  AdwBin parent_instance;
  GtkLabel *headline, *snapshot_label;
  GtkWidget *spinner, *snapshot_bar;
  GtkSingleSelection *selection;
  GtkColumnViewColumn *mode_column, *driver_column;
  AdwBin *details_holder;
  /* NULL until the page has been drawn: the window opens without waiting for this or the tree. */
  KsDeviceDetails *details;

  KsWorkspace *workspace;
  json_t *snapshot; /* NULL while this computer shows */
  GListStore *rows;
  KsNode *tree;
  char *selected_key;    /* NULL until the user selects a row */
  char *best_before_fix; /* a device's id or "", while the scan after a fix is under way */
  gboolean is_updating;
  guint first_fill;
};

G_DEFINE_FINAL_TYPE(KsDevicesPage, ks_devices_page, ADW_TYPE_BIN)

/* Owned by the model; NULL past the end. */
static KsDeviceRow *
get_row(KsDevicesPage *self, guint position)
{
  g_autoptr(GtkTreeListRow) item = g_list_model_get_item(G_LIST_MODEL(self->selection), position);
  g_autoptr(KsDeviceRow) row = item != NULL ? gtk_tree_list_row_get_item(item) : NULL;

  return row;
}

static KsDeviceRow *
get_selected_row(KsDevicesPage *self)
{
  return get_row(self, gtk_single_selection_get_selected(self->selection));
}

static void
on_selected(KsDevicesPage *self)
{
  KsDeviceRow *row = self->is_updating ? NULL : get_selected_row(self);

  if (row == NULL)
    return;
  ks_set_string(&self->selected_key, ks_device_row_get_node(row)->key);
  ks_device_details_show(self->details, row, self->snapshot != NULL);
}

/* The user's choice, else the card in the worst trouble, else the device that runs use. */
static int
rank_row(KsDevicesPage *self, KsDeviceRow *row)
{
  const KsNode *node = ks_device_row_get_node(row);
  gboolean is_card = node->kind == KS_NODE_GPU || node->kind == KS_NODE_ACCELERATOR;

  if (g_strcmp0(node->key, self->selected_key) == 0)
    return G_MAXINT;
  if (is_card && node->status >= KS_STATUS_WARNING)
    return 4 + (int)node->status;
  return 2 * (is_card && node->status != KS_STATUS_NEUTRAL) + ks_device_row_is_chosen(row);
}

static guint
find_row_to_select(KsDevicesPage *self)
{
  guint best = 0;

  for (guint i = 1; i < g_list_model_get_n_items(G_LIST_MODEL(self->selection)); i++) {
    if (rank_row(self, get_row(self, i)) > rank_row(self, get_row(self, best)))
      best = i;
  }
  return best;
}

static gboolean
has_new_first_row(KsDevicesPage *self)
{
  KsDeviceRow *shown = get_row(self, 0);

  return shown != NULL && !ks_device_row_can_show(shown, self->tree->children->pdata[0]);
}

/* A card shows its drivers. The software stays folded unless there is a finding in it. */
static gboolean
should_unfold(const KsNode *node)
{
  gboolean is_software = node->kind == KS_NODE_SOFTWARE || node->kind == KS_NODE_TOOL;

  ks_foreach (KsNode, child, node->children) {
    if (!is_software || child->findings->len > 0)
      return TRUE;
  }
  return FALSE;
}

/* Each row only once, so that one that the user has folded stays so. */
static void
unfold_rows(KsDevicesPage *self)
{
  GListModel *model = G_LIST_MODEL(self->selection);

  for (guint i = 0; i < g_list_model_get_n_items(model); i++) {
    g_autoptr(GtkTreeListRow) item = g_list_model_get_item(model, i);
    KsDeviceRow *row = get_row(self, i);

    if (should_unfold(ks_device_row_get_node(row)) && ks_device_row_claim_unfolding(row))
      gtk_tree_list_row_set_expanded(item, TRUE);
  }
}

static gboolean
has_modes(const KsNode *tree)
{
  ks_foreach (KsNode, node, tree->children) {
    if (node->has_mode)
      return TRUE;
  }
  return FALSE;
}

static const char *
get_chosen_id(KsDevicesPage *self)
{
  const KsDevice *device = ks_device_choice_get_device(self->workspace->choice);

  return device != NULL ? device->id : NULL;
}

static KsDevice *
find_best(KsDevicesPage *self)
{
  return ks_devices_best(ks_scanner_get_devices(self->workspace->scanner), KS_LANGUAGE_OPENCL);
}

static void
show_tree(KsDevicesPage *self)
{
  self->is_updating = TRUE;
  /* GTK keeps the top row in place, which would leave a card found later out of view above it. */
  if (has_new_first_row(self))
    g_list_store_remove_all(self->rows);
  ks_device_rows_update(self->rows, self->tree,
                        self->snapshot == NULL ? get_chosen_id(self) : NULL);
  unfold_rows(self);
  gtk_column_view_column_set_visible(self->mode_column, has_modes(self->tree));
  gtk_single_selection_set_selected(self->selection, find_row_to_select(self));
  self->is_updating = FALSE;

  const KsDevice *chosen = ks_device_choice_get_device(self->workspace->choice);
  g_autofree char *place = self->snapshot == NULL && chosen != NULL && chosen->host.name != NULL
                               ? ks_device_dup_placed(chosen, chosen->name)
                               : NULL;
  g_autofree char *away = place != NULL ? g_strdup_printf(_("Kernels run on %s"), place) : NULL;
  gtk_label_set_text(self->headline, away != NULL ? away : self->tree->summary);
  ks_device_details_show(self->details, get_selected_row(self), self->snapshot != NULL);
}

/* NULL before the first report. */
static json_t *
get_shown_facts(KsDevicesPage *self)
{
  return self->snapshot != NULL ? self->snapshot : ks_scanner_get_facts(self->workspace->scanner);
}

static guint
count_offers(const json_t *facts)
{
  g_autoptr(GPtrArray) offers =
      facts != NULL ? ks_facts_list_driver_devices(facts) : g_ptr_array_new();

  return offers->len;
}

static void
update_actions(KsDevicesPage *self)
{
  GtkWidget *widget = GTK_WIDGET(self);
  gboolean is_live = self->snapshot == NULL;
  gboolean is_scanning = ks_scanner_is_scanning(self->workspace->scanner);
  gboolean is_busy = ks_job_queue_is_busy(self->workspace->queue);
  gboolean is_working =
      is_live && (is_scanning || (ks_scanner_needs_tests(self->workspace->scanner) && !is_busy));
  guint n_offers =
      count_offers(self->snapshot) + count_offers(ks_scanner_get_facts(self->workspace->scanner));

  gtk_widget_set_visible(self->spinner, is_working);
  gtk_widget_set_visible(self->snapshot_bar, !is_live);
  gtk_widget_action_set_enabled(widget, "devices.refresh", is_live && !is_busy);
  gtk_widget_action_set_enabled(widget, "devices.fix", !is_scanning && !is_busy);
  gtk_widget_action_set_enabled(widget, "devices.undo-fix", !is_scanning && !is_busy);
  gtk_widget_action_set_enabled(widget, "devices.compare", n_offers > 1);
  gtk_widget_action_set_enabled(widget, "devices.copy-report", self->tree != NULL);
  gtk_widget_action_set_enabled(widget, "devices.save-snapshot", is_live && self->tree != NULL);
}

static void
rebuild(KsDevicesPage *self)
{
  if (self->details != NULL && get_shown_facts(self) != NULL) {
    g_clear_pointer(&self->tree, ks_node_unref);
    self->tree = ks_tree_build(get_shown_facts(self));
    ks_foreach (KsRemote, remote, ks_remotes_get_all(self->workspace->remotes)) {
      if (self->snapshot == NULL)
        g_ptr_array_add(self->tree->children, ks_node_ref(remote->node));
    }
    show_tree(self);
  }
  update_actions(self);
}

/* Whoever fixes a card wants to use it, whatever they had settled for. */
static void
choose_fixed_device(KsDevicesPage *self)
{
  g_autofree char *before = g_steal_pointer(&self->best_before_fix);
  KsDevice *best = find_best(self);

  if (best != NULL && !g_str_equal(best->id, before) &&
      g_strcmp0(best->id, get_chosen_id(self)) != 0)
    ks_device_choice_choose(self->workspace->choice, best);
}

static void
on_scanner_changed(KsDevicesPage *self)
{
  if (self->snapshot == NULL)
    rebuild(self);
  else
    update_actions(self);
  if (self->best_before_fix != NULL && !ks_scanner_is_scanning(self->workspace->scanner))
    choose_fixed_device(self);
}

/* A computer that is being connected shows how that goes. */
static void
on_remotes_changed(KsDevicesPage *self)
{
  ks_foreach (KsRemote, remote, ks_remotes_get_all(self->workspace->remotes)) {
    if (remote->state == KS_REMOTE_CONNECTING)
      ks_set_string(&self->selected_key, remote->node->key);
  }
  rebuild(self);
}

static void
on_choice_changed(KsDevicesPage *self)
{
  if (self->tree != NULL)
    show_tree(self);
}

void
ks_devices_page_set_workspace(KsDevicesPage *self, KsWorkspace *workspace)
{
  self->workspace = workspace;
  g_signal_connect_object(workspace->scanner, "changed", G_CALLBACK(on_scanner_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(workspace->remotes, "changed", G_CALLBACK(on_remotes_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(workspace->choice, "changed", G_CALLBACK(on_choice_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(workspace->queue, "changed", G_CALLBACK(update_actions), self,
                          G_CONNECT_SWAPPED);
  update_actions(self);
}

static void
choose_selected(GtkWidget *widget, const char *action, GVariant *parameter)
{
  KsDevicesPage *self = KS_DEVICES_PAGE(widget);
  const KsNode *node = ks_device_row_get_node(get_selected_row(self));

  if (node->device != NULL)
    ks_device_choice_choose(self->workspace->choice, node->device);
}

static void
refresh(GtkWidget *widget, const char *action, GVariant *parameter)
{
  KsWorkspace *workspace = KS_DEVICES_PAGE(widget)->workspace;

  ks_scanner_start(workspace->scanner);
  ks_foreach (KsRemote, remote, ks_remotes_get_all(workspace->remotes)) {
    if (remote->state == KS_REMOTE_CONNECTED)
      ks_remotes_connect(workspace->remotes, remote->computer->name);
  }
}

static void
change_fix(GtkWidget *widget, const char *action, GVariant *parameter)
{
  KsDevicesPage *self = KS_DEVICES_PAGE(widget);
  g_autofree char *id = g_variant_dup_string(parameter, NULL);
  gboolean undoes = g_str_equal(action, "devices.undo-fix");
  KsDevice *best = find_best(self);
  g_autoptr(GError) error = NULL;

  if (undoes ? !ks_fixes_undo(id, &error) : !ks_fixes_apply(get_shown_facts(self), id, &error)) {
    ks_feedback_error(widget, undoes ? _("Could Not Undo the Fix") : _("Could Not Apply the Fix"),
                      error);
    return;
  }
  if (!undoes)
    ks_set_string(&self->best_before_fix, best != NULL ? best->id : "");
  /* The row stays selected, to show what came of it. */
  on_selected(self);
  ks_scanner_start(self->workspace->scanner);
}

static void
compare(GtkWidget *widget, const char *action, GVariant *parameter)
{
  KsDevicesPage *self = KS_DEVICES_PAGE(widget);

  ks_compare_window_present(widget, ks_scanner_get_facts(self->workspace->scanner), self->snapshot);
}

static void
copy_report(GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr(json_t) facts = ks_snapshot_anonymize(get_shown_facts(KS_DEVICES_PAGE(widget)));
  g_autoptr(KsNode) tree = ks_tree_build(facts);
  g_autofree char *report = ks_tree_to_markdown(tree);

  ks_feedback_copy(widget, report);
}

static void
save_snapshot(GtkWidget *widget, const char *action, GVariant *parameter)
{
  ks_snapshot_files_save(widget, get_shown_facts(KS_DEVICES_PAGE(widget)));
}

static void
set_snapshot(KsDevicesPage *self, json_t *snapshot)
{
  json_decref(self->snapshot);
  self->snapshot = json_incref(snapshot);
  g_clear_pointer(&self->selected_key, g_free);
  rebuild(self);
}

static void
on_snapshot_opened(GtkWidget *widget, json_t *facts, const char *name)
{
  KsDevicesPage *self = KS_DEVICES_PAGE(widget);
  g_autofree char *text = g_strdup_printf(
      _("This is the snapshot “%s”. Nothing in it can be fixed or run from here."), name);

  gtk_label_set_text(self->snapshot_label, text);
  set_snapshot(self, facts);
}

void
ks_devices_page_open_snapshot(KsDevicesPage *self, const char *path)
{
  ks_snapshot_files_open(GTK_WIDGET(self), path, on_snapshot_opened);
}

static void
open_snapshot(GtkWidget *widget, const char *action, GVariant *parameter)
{
  ks_snapshot_files_open(widget, NULL, on_snapshot_opened);
}

static void
close_snapshot(GtkWidget *widget, const char *action, GVariant *parameter)
{
  set_snapshot(KS_DEVICES_PAGE(widget), NULL);
}

static void
fill_first(gpointer data)
{
  KsDevicesPage *self = data;

  self->first_fill = 0;
  self->details = g_object_new(KS_TYPE_DEVICE_DETAILS, NULL);
  adw_bin_set_child(self->details_holder, GTK_WIDGET(self->details));
  rebuild(self);
}

static void
ks_devices_page_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
  KsDevicesPage *self = KS_DEVICES_PAGE(widget);

  GTK_WIDGET_CLASS(ks_devices_page_parent_class)->snapshot(widget, snapshot);
  if (self->details == NULL && self->first_fill == 0)
    self->first_fill = g_idle_add_once(fill_first, self);
}

static void
ks_devices_page_dispose(GObject *object)
{
  KsDevicesPage *self = KS_DEVICES_PAGE(object);

  g_clear_handle_id(&self->first_fill, g_source_remove);
  self->is_updating = TRUE;
  g_clear_pointer(&self->tree, ks_node_unref);
  G_OBJECT_CLASS(ks_devices_page_parent_class)->dispose(object);
}

static void
ks_devices_page_finalize(GObject *object)
{
  KsDevicesPage *self = KS_DEVICES_PAGE(object);

  json_decref(self->snapshot);
  g_free(self->best_before_fix);
  g_object_unref(self->rows);
  g_free(self->selected_key);
  G_OBJECT_CLASS(ks_devices_page_parent_class)->finalize(object);
}

/* A narrow window leaves the driver to the details. */
static void
fit_width(KsDevicesPage *self, GParamSpec *spec, GdkSurface *surface)
{
  gboolean is_narrow = gdk_surface_get_width(surface) < 940;

  gtk_column_view_column_set_visible(self->driver_column, !is_narrow);
  gtk_widget_set_size_request(GTK_WIDGET(self->details_holder), is_narrow ? 350 : 424, -1);
}

static void
ks_devices_page_realize(GtkWidget *widget)
{
  GdkSurface *surface = gtk_native_get_surface(gtk_widget_get_native(widget));

  GTK_WIDGET_CLASS(ks_devices_page_parent_class)->realize(widget);
  g_signal_connect_object(surface, "notify::width", G_CALLBACK(fit_width), widget,
                          G_CONNECT_SWAPPED);
  fit_width(KS_DEVICES_PAGE(widget), NULL, surface);
}

static void
ks_devices_page_class_init(KsDevicesPageClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  object_class->dispose = ks_devices_page_dispose;
  object_class->finalize = ks_devices_page_finalize;
  widget_class->snapshot = ks_devices_page_snapshot;
  gtk_widget_class_install_action(widget_class, "devices.choose", NULL, choose_selected);
  gtk_widget_class_install_action(widget_class, "devices.refresh", NULL, refresh);
  gtk_widget_class_install_action(widget_class, "devices.fix", "s", change_fix);
  gtk_widget_class_install_action(widget_class, "devices.undo-fix", "s", change_fix);
  gtk_widget_class_install_action(widget_class, "devices.compare", NULL, compare);
  gtk_widget_class_install_action(widget_class, "devices.copy-report", NULL, copy_report);
  gtk_widget_class_install_action(widget_class, "devices.save-snapshot", NULL, save_snapshot);
  gtk_widget_class_install_action(widget_class, "devices.open-snapshot", NULL, open_snapshot);
  gtk_widget_class_install_action(widget_class, "devices.close-snapshot", NULL, close_snapshot);

  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/devices/ks-devices-page.ui");
  gtk_widget_class_bind_template_child(widget_class, KsDevicesPage, headline);
  gtk_widget_class_bind_template_child(widget_class, KsDevicesPage, spinner);
  gtk_widget_class_bind_template_child(widget_class, KsDevicesPage, snapshot_bar);
  gtk_widget_class_bind_template_child(widget_class, KsDevicesPage, snapshot_label);
  gtk_widget_class_bind_template_child(widget_class, KsDevicesPage, selection);
  gtk_widget_class_bind_template_child(widget_class, KsDevicesPage, mode_column);
  gtk_widget_class_bind_template_child(widget_class, KsDevicesPage, driver_column);
  widget_class->realize = ks_devices_page_realize;
  gtk_widget_class_bind_template_child(widget_class, KsDevicesPage, details_holder);
  gtk_widget_class_bind_template_callback(widget_class, on_selected);
}

static void
ks_devices_page_init(KsDevicesPage *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->rows = g_list_store_new(KS_TYPE_DEVICE_ROW);

  g_autoptr(GtkTreeListModel) model = gtk_tree_list_model_new(
      G_LIST_MODEL(g_object_ref(self->rows)), FALSE, FALSE, ks_device_row_dup_children, NULL, NULL);
  gtk_single_selection_set_model(self->selection, G_LIST_MODEL(model));
}
