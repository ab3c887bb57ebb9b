/* What GTK 4.8 and current GTK spell differently, in the shape of the current API. */
#pragma once

#include <adwaita.h>

typedef enum {
  KS_FILE_OPEN,
  KS_FILE_SAVE,
  KS_FILE_FOLDER,
  KS_FILE_SEVERAL,
} KsFileAction;

/* `filters` is a GListModel of GtkFileFilter, or NULL. `initial` may be NULL; for KS_FILE_SAVE it
 * gives the name, and the folder too if it is absolute. `parent` is any widget in the window. */
void ks_choose_file(GtkWidget *parent, KsFileAction action, const char *title, GListModel *filters,
                    const char *initial, GAsyncReadyCallback callback, gpointer data);

/* The chosen path; NULL if the dialog was dismissed. The callback's source is `parent`. */
char *ks_choose_file_finish(GAsyncResult *result);
/* All of them, or none. */
GStrv ks_choose_files_finish(GAsyncResult *result);

/* Adds a filter for the extensions in a NULL-terminated list, in any letter case. An empty list
 * matches every file. */
void ks_filters_add(GListStore *filters, const char *name, const char *const *extensions);

typedef struct {
  const char *id;
  const char *label; /* with a mnemonic */
  AdwResponseAppearance appearance;
} KsResponse;

/* `heading` and `body` are plain text. The first response is the one Escape gives. `callback`
 * may be NULL; its source is `parent`. */
void ks_alert(GtkWidget *parent, const char *heading, const char *body, const KsResponse *responses,
              gsize n_responses, GAsyncReadyCallback callback, gpointer data);

/* The id of the response; valid during the callback. */
const char *ks_alert_finish(GAsyncResult *result);

void ks_show_about(GtkWidget *parent);

void ks_widget_get_color(GtkWidget *widget, GdkRGBA *color);

/* After a choice in a submenu, GTK 4.8 leaves the focus in the closed menu, where keys are lost. */
void ks_keep_focus_out_of_closed_menus(GtkWindow *window);
