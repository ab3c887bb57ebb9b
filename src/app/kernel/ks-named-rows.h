/* A form row for each of some names. Emits "edited" with the name and the row. */
#pragma once

#include "app/kernel/ks-form-row.h"

#define KS_TYPE_NAMED_ROWS (ks_named_rows_get_type())
G_DECLARE_FINAL_TYPE(KsNamedRows, ks_named_rows, KS, NAMED_ROWS, GtkBox)

/* The rows stay for as long as the names do. `context` is as for ks_form_row_set_context(). */
void ks_named_rows_set_names(KsNamedRows *self, const char *context, GPtrArray *names);
KsFormRow *ks_named_rows_get(KsNamedRows *self, guint index);
