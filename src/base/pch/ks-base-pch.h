/* Precompiled: reading these takes most of the time that a small file needs. */
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <jansson.h>
