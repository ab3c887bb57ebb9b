/* A result for the back of a room: the sentence, the chart and the pictures, at any size. */
#pragma once

#include "present/history/ks-buffer-previews.h"

/* `exhibits` have been loaded; NULL draws no pictures. */
void ks_presentation_draw(const KsResult *result, GPtrArray *previews, const KsCanvas *canvas,
                          double width, double height);
