/* Sorts the DICOM files of a folder into series, and takes the one that the user wants. */
#pragma once

#include "formats/dicom/ks-header.h"

/* From the KsHeader of every file, those of one series, without copies. Offers the choice if there
 * are several, and fails if one of the chosen series' files is damaged. */
GPtrArray *ks_series_choose(KsSource *folder, const GPtrArray *headers, GError **error);
