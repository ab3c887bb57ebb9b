/* The small expressions that sizes and values are written in: numbers, names such as "width" or
 * "in.count", + - * / % << >>, comparisons, && ||, a ? b : c, brackets and a few functions. All
 * arithmetic is in doubles. A number with a unit, as in "2mm" or "0.5 ml", counts voxels: it is
 * multiplied by what "1mm", "1mm2" or "1mm3" is looked up as. */
#pragma once

#include "base/ks-base.h"

/* Gives a name's value, or an error that says why it has none. */
typedef gboolean (*KsLookupFunc)(const char *name, double *value, gpointer data, GError **error);

/* Whether an expression could refer to something of that name. */
gboolean ks_expr_is_name(const char *text);

/* The first comma outside brackets, where one expression of a list ends; NULL if there is none. */
const char *ks_expr_find_comma(const char *list);

/* Evaluates up to `capacity` expressions, separated by commas or as in "640x480". Returns how
 * many there were, or 0 with an error. */
guint ks_expr_evaluate(const char *text, double *values, guint capacity, KsLookupFunc lookup,
                       gpointer data, GError **error);
