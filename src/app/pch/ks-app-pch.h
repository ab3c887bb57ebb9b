/* Precompiled, as ks-base-pch.h is. */
#include <adwaita.h>
#include <glib/gi18n.h>
#include <gtksourceview/gtksource.h>
#include <jansson.h>
