/* The program as ssh starts it to ask for a password, a code or trust in a host's key. The answer
 * goes to ssh alone, on stdout. */
#pragma once

/* Returns the exit status. */
int ks_askpass_run(const char *host, const char *question);
