/* The options of `run` that compare it with the user's script. */
#pragma once

#include "cli/ks-cli-request.h"

typedef struct {
  char *path, *python, *time;
  char *starting_path; /* to save to */
  KsScript *script;
} KsCliScript;

#define KS_SCRIPT_ENTRIES(options)                                                                 \
  {"against",                                                                                      \
   0,                                                                                              \
   0,                                                                                              \
   G_OPTION_ARG_FILENAME,                                                                          \
   &(options)->path,                                                                               \
   N_("Also time the run() of your Python script, and compare the outputs"),                       \
   "FILE.py"},                                                                                     \
      {"python",                                                                                   \
       0,                                                                                          \
       0,                                                                                          \
       G_OPTION_ARG_FILENAME,                                                                      \
       &(options)->python,                                                                         \
       N_("The Python program or environment for --against"),                                      \
       N_("PATH")},                                                                                \
      {"against-time",                                                                             \
       0,                                                                                          \
       0,                                                                                          \
       G_OPTION_ARG_FILENAME,                                                                      \
       &(options)->time,                                                                           \
       N_("Also compare with a time measured elsewhere, such as 2.5s"),                            \
       N_("TIME")},                                                                                \
  {                                                                                                \
    "save-script", 0, 0, G_OPTION_ARG_FILENAME, &(options)->starting_path,                         \
        N_("Save a starting file for --against"), "FILE.py"                                        \
  }

gboolean ks_cli_script_check(const KsCliScript *options, gboolean once, GError **error);

/* Saves any starting file first, since that may be the script, and gives the script to the run. */
gboolean ks_cli_script_prepare(KsCliScript *options, KsCliRequest *request, GError **error);

void ks_cli_script_clear(KsCliScript *options);
