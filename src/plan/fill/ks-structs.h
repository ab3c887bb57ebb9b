/* A buffer of structs is a table to the user: a row for each struct, and a column for each number
 * in it. These convert between that and the device's layout. */
#pragma once

#include "array/ks-array.h"
#include "model/program/ks-program.h"

/* The table's type: that of the fields if they agree, else one that holds them all. */
KsDtype ks_structs_choose_dtype(const KsParam *param);

/* Whether that type cannot hold every value of some field. */
gboolean ks_structs_may_round(const KsParam *param);

/* "pos (3), mass, id" */
char *ks_structs_list_columns(const KsParam *param);

/* Padding is zeros. */
KsArray *ks_structs_pack(const KsParam *param, const KsArray *table, GError **error);
KsArray *ks_structs_unpack(const KsParam *param, const KsArray *bytes, const KsShape *shape,
                           GError **error);

/* The table as the fields' own types hold it. Unless `loss` is NULL or set, it gets a sentence on
 * the first integer field that changed. */
KsArray *ks_structs_round(const KsParam *param, KsArray *table, char **loss, GError **error);
