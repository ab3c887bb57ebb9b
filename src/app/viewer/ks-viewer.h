/* Looking at arrays, in a window of their own. `parent` is any widget in a window; names and
 * titles are plain text. */
#pragma once

#include "model/result/ks-result.h"

#include <adwaita.h>

void ks_viewer_show_array(GtkWidget *parent, KsArray *array, const char *title);

/* `array` is one of the result's. It is shown with the input, output and reference of its size. */
void ks_viewer_show_result(GtkWidget *parent, const KsResult *result, KsArray *array);
