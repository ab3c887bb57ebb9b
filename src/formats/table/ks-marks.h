/* Which separator and which decimal mark a table uses. */
#pragma once

#include "formats/table/ks-layout.h"

/* Passes Excel's "sep=;" on the first line and returns its separator; 0 if there is none. */
char ks_marks_take_separator_line(KsRows *rows);

/* The rest leave `rows` where it was. `decimal` is 0 if it is not known. */
char ks_marks_guess_separator(KsRows *rows, char decimal);

/* Fails if a guessed comma may just as well be a decimal mark. */
gboolean ks_marks_check_pairs(const KsLayout *layout, KsRows *rows, KsDataSource *source,
                              GError **error);

/* Sets the layout's decimal mark, unless it has one. */
gboolean ks_marks_find_decimal(KsLayout *layout, KsRows *rows, KsDataSource *source,
                               GError **error);
