/* A button that lists what a file offers for one option: its series, arrays or columns. Emits
 * "picked" with the option's name and its new value, which is "" for none. */
#pragma once

#include "formats/ks-choice.h"

#include <gtk/gtk.h>

#define KS_TYPE_CHOICE_PICKER (ks_choice_picker_get_type())
G_DECLARE_FINAL_TYPE(KsChoicePicker, ks_choice_picker, KS, CHOICE_PICKER, GtkBox)

GtkWidget *ks_choice_picker_new(const char *buffer_name, const KsChoice *choice);

/* Whether it was made from a choice like this one. */
gboolean ks_choice_picker_fits(KsChoicePicker *self, const KsChoice *choice);

/* Shows the option's value. `needed` says that nothing can be read until it has one. */
void ks_choice_picker_show(KsChoicePicker *self, GHashTable *options, gboolean needed);
