/* What is done with a row of the table in ks-properties.c. */
#include "base/ks-text.h"
#include "machine/facts/ks-properties.h"

const KsProperty *
ks_property_next(KsPropertyIter *iter)
{
  if (iter->rest->group != NULL)
    iter->group = (iter->rest++)->group;
  return iter->rest->key != NULL ? iter->rest++ : NULL;
}

gboolean
ks_property_applies(const KsProperty *property, const char *version, const char *extensions)
{
  if (property->needs == NULL)
    return TRUE;

  g_auto(GStrv) needs = g_strsplit(property->needs, " ", -1);
  g_auto(GStrv) offered = g_strsplit(extensions, " ", -1);
  double number = g_ascii_strtod(version + strcspn(version, "0123456789"), NULL);

  for (char **need = needs; *need != NULL; need++) {
    if (**need == '<'             ? number < g_ascii_strtod(*need + 1, NULL)
        : g_ascii_isdigit(**need) ? number >= g_ascii_strtod(*need, NULL)
                                  : g_strv_contains((const char *const *)offered, *need))
      return TRUE;
  }
  return FALSE;
}

static char *
format_number(KsValueType type, guint64 number)
{
  g_autofree char *count = ks_format_count(number);

  switch (type) {
  case KS_VALUE_HEX:
    return g_strdup_printf("0x%" G_GINT64_MODIFIER "x", number);
  case KS_VALUE_BYTES:
    return ks_format_bytes(number);
  case KS_VALUE_KIBIBYTES:
    return ks_format_bytes(number * 1024);
  case KS_VALUE_BITS:
    return g_strdup_printf(ngettext("%s bit", "%s bits", number), count);
  case KS_VALUE_MEGAHERTZ:
    return number > 0 ? g_strdup_printf(_("%s MHz"), count) : g_strdup(_("Unknown"));
  case KS_VALUE_NANOSECONDS:
    return g_strdup_printf(_("%s ns"), count);
  default:
    return g_steal_pointer(&count);
  }
}

/* "CL_FP_ROUND_TO_ZERO" reads "round to zero". */
static char *
format_name(const KsProperty *property, const char *name)
{
  const KsValueNames *names = property->names;

  if (names == NULL || !g_str_has_prefix(name, names->prefix))
    return g_strdup(name);

  g_autofree char *stem = g_strdup(name + strlen(names->prefix));
  if (property->type == KS_VALUE_DEVICE_TYPE)
    return g_steal_pointer(&stem);
  if (g_str_has_suffix(stem, names->suffix))
    stem[strlen(stem) - strlen(names->suffix)] = '\0';
  return g_ascii_strdown(g_strdelimit(stem, "_", ' '), -1);
}

/* By the JSON's own type, since a snapshot may hold anything. */
static char *
format_item(const KsProperty *property, const json_t *item)
{
  if (json_is_boolean(item))
    return g_strdup(json_is_true(item) ? _("Yes") : _("No"));
  if (json_is_integer(item))
    return format_number(property->type, json_integer_value(item));
  if (!json_is_string(item))
    return g_strdup(_("Unknown"));
  return json_string_length(item) > 0 ? format_name(property, json_string_value(item))
                                      : g_strdup(_("None"));
}

static char *
format_list(const KsProperty *property, const json_t *list)
{
  GString *text = g_string_new(json_array_size(list) == 0 ? _("None") : "");
  const json_t *item;
  size_t i;

  json_array_foreach (list, i, item) {
    g_autofree char *part = format_item(property, item);

    if (i > 0)
      g_string_append(text, property->type == KS_VALUE_EXTENTS ? " × " : ", ");
    g_string_append(text, part);
  }
  return g_string_free(text, FALSE);
}

char *
ks_property_format(const KsProperty *property, const json_t *properties)
{
  const json_t *value = json_object_get(properties, property->key);

  if (value == NULL)
    return NULL;
  if (json_is_object(value))
    return g_strdup_printf(_("Unknown (%s)"), ks_json_get_text(value, "error"));
  return json_is_array(value) ? format_list(property, value) : format_item(property, value);
}
