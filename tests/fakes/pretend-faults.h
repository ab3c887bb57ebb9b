/* Faults of real drivers, acted out over PoCL. Variables choose them:
 *   PRETEND_CLOCK   "constant", as Rusticl 22.3; "none"; or a factor for every timestamp
 *   PRETEND_FAILS   the call that fails: "build" or "upload"; or after a launch "finish", "event"
 *                   or "download"
 *   PRETEND_STATUS  how: an OpenCL status, "hang", or words to abort with
 *   PRETEND_AFTER   the launches that go well before that
 *   PRETEND_DELAY   the seconds that failing takes
 *   PRETEND_GROUP   the most work-items that it promises a kernel */
#pragma once

#include <CL/cl_icd.h>

void pretend_faults(cl_icd_dispatch *table);
