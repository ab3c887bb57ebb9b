/* Device Manager's problem codes, in plain words. */
#include "machine/doctor/ks-diagnosis.h"

static const char *
explain(gint64 code)
{
  switch (code) {
  case 1:
  case 28:
    return _("no driver is installed for it");
  case 3:
  case 19:
  case 39:
  case 40:
    return _("its driver is damaged or incomplete");
  case 10:
  case 37:
    return _("it could not start");
  case 12:
    return _("it was given too little address space; a card with much memory needs “Above 4G "
             "Decoding” in the firmware’s settings");
  case 14:
  case 38:
    return _("it needs a restart");
  case 18:
    return _("its driver must be installed again");
  case 22:
    return _("it was disabled in Device Manager");
  case 29:
    return _("the computer’s firmware has switched it off");
  case 31:
    return _("its driver could not take it on");
  case 32:
    return _("its driver’s service is disabled");
  case 43:
    return _("its driver reported a failure");
  case 48:
    return _("its driver is blocked, for known faults");
  case 52:
    return _("its driver’s signature cannot be verified");
  default:
    return _("Device Manager has the reason");
  }
}

char *
ks_problem_code_describe(gint64 code)
{
  return g_strdup_printf(_("%s (code %d)"), explain(code), (int)code);
}
