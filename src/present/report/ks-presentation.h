/* A result for the back of a room: the sentence, the chart and the pictures, at any size. */
#pragma once

#include "present/history/ks-buffer-previews.h"

/* `exhibits` have been loaded; NULL draws no pictures. */
void ks_slide_draw(const KsResult *result, GPtrArray *exhibits, const KsCanvas *canvas,
                   double width, double height);
