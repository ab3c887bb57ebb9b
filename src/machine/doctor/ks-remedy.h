/* The commands that fix the whole system. Each function sets a finding's command, with its risk
 * and the way back, or leaves it alone where no command is known. Every argument is quoted. */
#pragma once

#include "machine/doctor/ks-finding.h"

typedef enum {
  KS_PACKAGE_LOADER,
  KS_PACKAGE_POCL,
  KS_PACKAGE_NVIDIA_DRIVER,
  KS_PACKAGE_NVIDIA_OPENCL,
  KS_PACKAGE_AMD_OPENCL,
  KS_PACKAGE_INTEL_OPENCL,
} KsPackage;

/* Takes commands as they are, and puts sudo before them. */
void ks_remedy_as_root(KsFinding *finding, const json_t *facts, const char *command,
                       const char *way_back, const char *risk);
void ks_remedy_as_user(KsFinding *finding, const char *command, const char *way_back);

void ks_remedy_install(KsFinding *finding, const json_t *facts, KsPackage package);
void ks_remedy_enrol_key(KsFinding *finding, const json_t *facts);
void ks_remedy_load_module(KsFinding *finding, const json_t *facts, const char *module);
void ks_remedy_join_group(KsFinding *finding, const json_t *facts, const char *group);
void ks_remedy_share_card(KsFinding *finding, const json_t *facts, const char *address,
                          gboolean was_prohibited);

void ks_remedy_register(KsFinding *finding, const json_t *facts, const char *vendor,
                        const char *library);
void ks_remedy_rewrite(KsFinding *finding, const json_t *facts, const char *path,
                       const char *library);
void ks_remedy_set_aside(KsFinding *finding, const json_t *facts, const char *path);
void ks_remedy_make_readable(KsFinding *finding, const json_t *facts, const char *path);
void ks_remedy_search_folder(KsFinding *finding, const json_t *facts, const char *folder);

void ks_remedy_set_variable(KsFinding *finding, const char *name, const char *value);
void ks_remedy_unset_variable(KsFinding *finding, const json_t *facts, const char *name);

/* For a shell, with quotes only where they are needed. */
char *ks_remedy_quote(const char *text);
