/* A study's answer, with its chart, its table beside that, and its remarks. */
#pragma once

#include "present/studies/ks-study-presenter.h"

#include <adwaita.h>

#define KS_TYPE_STUDY_VIEW (ks_study_view_get_type())
G_DECLARE_FINAL_TYPE(KsStudyView, ks_study_view, KS, STUDY_VIEW, GtkBox)

GtkWidget *ks_study_view_new(const KsStudyPresenter *presenter);

/* In the shape of KsStudy's `show`. `study` is borrowed until the next call. */
void ks_study_view_show(GtkWidget *view, gpointer study);
