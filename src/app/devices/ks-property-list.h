/* Properties in groups, to search and copy: those of one row, or of two devices side by side. */
#pragma once

#include "machine/facts/ks-facts.h"
#include "machine/tree/ks-node.h"

#include <adwaita.h>

#define KS_TYPE_PROPERTY_LIST (ks_property_list_get_type())
G_DECLARE_FINAL_TYPE(KsPropertyList, ks_property_list, KS, PROPERTY_LIST, GtkBox)

/* `details` holds KsDetail items. */
void ks_property_list_show(KsPropertyList *self, GPtrArray *details);

/* Returns how many properties differ. */
guint ks_property_list_compare(KsPropertyList *self, const KsDriverDevice *first,
                               const KsDriverDevice *second);
