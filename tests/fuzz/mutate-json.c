/* Changes one value in a series of JSON documents. Changed bytes would seldom get past Jansson. */
#include "base/ks-json.h"
#include "ks-fuzz.h"

#include <float.h>

#define MAX_TEXT 256

typedef struct {
  json_t *parent, *value;
  const char *key; /* NULL in an array */
  gsize index;
} Place;

static void
list_places(json_t *parent, GArray *places)
{
  Place place = {parent};

  json_array_foreach (parent, place.index, place.value) {
    g_array_append_val(places, place);
    list_places(place.value, places);
  }
  json_object_foreach (parent, place.key, place.value) {
    g_array_append_val(places, place);
    list_places(place.value, places);
  }
}

static gsize
pick(GRand *random, gsize count)
{
  return g_rand_int(random) % count;
}

static json_t *
mutate_text(const char *text)
{
  char changed[MAX_TEXT + 1] = "";

  g_strlcpy(changed, text, sizeof changed);
  changed[LLVMFuzzerMutate((uint8_t *)changed, strlen(changed), MAX_TEXT)] = '\0';
  return ks_json_text(changed);
}

static json_t *
make_value(GRand *random, const json_t *old, const json_t *other)
{
  static const json_int_t integers[] = {0, -1, G_MAXINT, G_MAXUINT, G_MAXINT64, G_MININT64};
  static const double reals[] = {0, -1, 1e-9, 1e30, DBL_MAX, DBL_TRUE_MIN};

  switch (pick(random, 5)) {
  case 0:
    return json_deep_copy(other);
  case 1:
    return json_integer(integers[pick(random, G_N_ELEMENTS(integers))]);
  default:
    return json_is_string(old)    ? mutate_text(json_string_value(old))
           : json_is_integer(old) ? json_integer((json_int_t)pick(random, 4 << pick(random, 12)))
           : json_is_real(old)    ? json_real(reals[pick(random, G_N_ELEMENTS(reals))])
                                  : json_boolean(!json_is_true(old));
  }
}

static void
mutate(GRand *random, GArray *places)
{
  const Place *place = &g_array_index(places, Place, pick(random, places->len));
  const Place *other = &g_array_index(places, Place, pick(random, places->len));
  g_autoptr(json_t) value = make_value(random, place->value, other->value);
  gsize action = pick(random, 6);

  if (place->key != NULL && action == 0)
    json_object_del(place->parent, place->key);
  else if (place->key != NULL && action == 1 && other->key != NULL)
    json_object_set_new(place->parent, other->key, json_deep_copy(other->value));
  else if (place->key != NULL)
    json_object_set(place->parent, place->key, value);
  else if (action == 0)
    json_array_remove(place->parent, place->index);
  else if (action == 1)
    json_array_insert_new(place->parent, place->index, json_deep_copy(place->value));
  else
    json_array_set(place->parent, place->index, value);
}

size_t
LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
  g_autoptr(json_t) documents = json_array();
  g_autoptr(GString) text = g_string_new(NULL);
  json_error_t end;
  json_t *document;
  gsize i = 0;

  for (; (document = json_loadb((char *)bytes + i, size - i, JSON_DISABLE_EOF_CHECK, &end)) != NULL;
       i += end.position)
    json_array_append_new(documents, document);
  list_places(documents, places);
  if (places->len == 0 || pick(random, 8) == 0)
    return LLVMFuzzerMutate(bytes, size, room);

  mutate(random, places);
  json_array_foreach (documents, i, document) {
    g_autofree char *line = ks_json_to_string(document, FALSE);

    g_string_append_printf(text, "%s\n", line);
  }
  memcpy(bytes, text->str, MIN(text->len, room));
  return MIN(text->len, room);
}
