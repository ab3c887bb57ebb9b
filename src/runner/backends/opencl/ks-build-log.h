/* Each driver words its build log differently. */
#pragma once

#include "model/program/ks-program.h"

/* Sets the program's log and messages. Whatever the driver calls the source, it becomes
 * KS_GIVEN_TEXT. A program that is not `built` always gets an error, if need be one that gives only
 * `status`. */
void ks_build_log_parse(KsProgram *program, const char *log, const char *status);
