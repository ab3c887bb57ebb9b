/* A study's answer, with its chart, its table beside that, and its remarks. */
#pragma once

#include "present/studies/ks-study-presenter.h"

#include <adwaita.h>

#define KS_TYPE_EXHIBIT_VIEW (ks_exhibit_view_get_type())
G_DECLARE_FINAL_TYPE(KsExhibitView, ks_exhibit_view, KS, EXHIBIT_VIEW, GtkBox)

GtkWidget *ks_exhibit_view_new(const KsExhibit *exhibit);

/* In the shape of KsStudy's `show`. `study` is borrowed until the next call. */
void ks_exhibit_view_show(GtkWidget *view, gpointer study);
