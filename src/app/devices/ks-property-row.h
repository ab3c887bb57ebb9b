/* A line of KsPropertyList: the item in its model, and the widget that shows one. */
#pragma once

#include "machine/tree/ks-node.h"

#include <adwaita.h>

#define KS_TYPE_PROPERTY_ITEM (ks_property_item_get_type())
G_DECLARE_FINAL_TYPE(KsPropertyItem, ks_property_item, KS, PROPERTY_ITEM, GObject)

struct _KsPropertyItem {
  GObject parent_instance;
  KsDetail detail; /* owns its value */
  char *other;     /* the second device's value; NULL outside a comparison */
  gboolean differs;
  gboolean starts_group; /* among the items now shown */
};

#define KS_TYPE_PROPERTY_ROW (ks_property_row_get_type())
G_DECLARE_FINAL_TYPE(KsPropertyRow, ks_property_row, KS, PROPERTY_ROW, GtkBox)

void ks_property_row_show(KsPropertyRow *self, const KsPropertyItem *item);
