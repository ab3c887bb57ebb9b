/* The system's ssh: its command, what its failures mean, and the hosts in its configuration. */
#pragma once

#include "ipc/ks-process.h"
#include "ipc/remote/ks-computers.h"

/* Set for a program that ssh starts in order to ask the user something. */
#define KS_ASKPASS_VARIABLE "KERNELSCOPE_ASKPASS"

/* From now on, ssh has this program ask its questions, and not the terminal. */
void ks_ssh_ask_through_this_program(void);

/* Runs “kernelscope-cli serve” there. */
KsProcess *ks_ssh_start(const KsComputer *computer, GError **error);

/* Why it ended before the server had greeted. `printed` is its stderr. */
void ks_ssh_explain(const KsComputer *computer, const char *printed, GError **error);

/* Sentences on how to get this release there. */
char *ks_ssh_dup_install_advice(const KsComputer *computer);

/* The names in the user's configuration, without patterns. */
GStrv ks_ssh_list_hosts(void);
