/* "Export as C Project": the questions about its folder, the work, and what to do next. */
#pragma once

#include "run/ks-run.h"

#include <adwaita.h>

/* Takes the request. `parent` is the main window. */
void ks_export_study_open(GtkWidget *parent, KsRunRequest *request);
