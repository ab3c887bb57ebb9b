/* The values that a reader's option can take for one file, such as a folder's series. */
#pragma once

#include "base/ks-json.h"

typedef struct {
  char *option;     /* its name, never translated: "series" */
  GStrv values;     /* what the option may be set to */
  GStrv labels;     /* one for each value. For the screen only: they hold text from the file */
  gboolean several; /* whether it takes a list, with commas between */
} KsChoice;

/* A list of KsChoice, from what a worker sent. `list` may be NULL. */
GPtrArray *ks_choices_from_json(const json_t *list);
json_t *ks_choices_to_json(const GPtrArray *choices);
