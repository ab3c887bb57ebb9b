/* How host code sets up its texture objects. */
#include "source/cuda/ks-host-private.h"

#define MAX_TEXTURES 1024
#define ANY 0xf
#define BIT(value) (1u << (value))

enum {
  FILTER,
  NORMALIZED,
  READ_MODE,
  ADDRESS,
  N_SETTINGS = ADDRESS + 3
};
enum {
  WRAPPED,
  CLAMPED,
  MIRRORED
};

/* The values are in CUDA's order, so the first is the default. */
static const struct {
  const char *field, *constants[4], *words[4];
} settings[] = {
    [FILTER] = {"filterMode", {"cudaFilterModePoint", "cudaFilterModeLinear"}, {"point", "linear"}},
    [NORMALIZED] = {"normalizedCoords", {NULL}, {"pixels", "normalized"}},
    [READ_MODE] = {"readMode", {"cudaReadModeElementType", "cudaReadModeNormalizedFloat"}},
    [ADDRESS] = {"addressMode",
                 {"cudaAddressModeWrap", "cudaAddressModeClamp", "cudaAddressModeMirror",
                  "cudaAddressModeBorder"},
                 {"wrap", "clamp", "mirror", "border"}},
};

/* Each setting is a bit for every value that it may have. */
typedef struct {
  const KsHostName *object; /* or NULL */
  guint values[N_SETTINGS];
} Texture;

typedef struct {
  guint last[N_SETTINGS], any[N_SETTINGS]; /* up to `reach`, and after it */
  int reach[N_SETTINGS];
  gboolean is_used;
} Descriptor;

static void
assign(Descriptor *descriptor, const KsHostName *name, guint setting, guint values, int reach)
{
  descriptor->last[setting] = values;
  descriptor->reach[setting] = reach;
  descriptor->any[setting] = values | (reach >= name->end ? 0 : descriptor->any[setting]);
}

static void
assign_all(Descriptor *descriptor, const KsHostName *name, guint values, int reach)
{
  for (guint setting = 0; setting < N_SETTINGS; setting++)
    assign(descriptor, name, setting, values, reach);
}

static guint
read_values(const KsHostSource *host, guint setting, KsHostSpan span)
{
  gint64 number;

  /* Past a cast. */
  if (ks_host_is(host, span.start, "(") && host->tokens[span.start].mate == span.end - 2)
    span.start = span.end - 1;
  for (guint i = 0; i < 4 && settings[setting].constants[i] != NULL; i++) {
    if (span.end == span.start + 1 && ks_host_is(host, span.start, settings[setting].constants[i]))
      return BIT(i);
  }
  return ks_host_evaluate(host, span, &number) && (number == 0 || number == 1) ? BIT(number) : ANY;
}

/* The for whose body begins with that statement; otherwise the statement. */
static int
find_loop(const KsHostSource *host, int at)
{
  int closing = at - 1 - ks_host_is(host, at - 1, "{"), keyword = host->tokens[closing].mate - 1;

  return ks_host_is(host, closing, ")") && ks_host_is(host, keyword, "for") ? keyword : at;
}

static void
read_assignment(const KsHostSource *host, Descriptor *descriptor, int at)
{
  const KsHostName *name = host->tokens[at].name;
  gboolean has_index = ks_host_is(host, at + 3, "[");
  int sign = has_index ? ks_host_next(host, at + 3) : at + 3;
  guint setting = 0;
  gint64 axis = 0;

  while (setting <= ADDRESS && !ks_host_is(host, at + 2, settings[setting].field))
    setting++;
  if (setting > ADDRESS || !ks_host_is(host, sign, "="))
    return;

  KsHostSpan value = {sign + 1, host->tokens[sign].stop};
  value.end = ks_host_find_comma(host, value);
  /* In a = b = value, all get the last. */
  for (int i = value.start; i < MIN(value.end, sign + KS_HOST_MAX_ITEMS); i++)
    value.start = ks_host_is(host, i, "=") ? i + 1 : value.start;

  int start = at;
  while (ks_host_is(host, start - 1, "=") && ks_host_is(host, start - 2, "]") &&
         host->tokens[start - 7].name == name && at - start < KS_HOST_MAX_ITEMS)
    start -= 7;

  gboolean is_each = has_index && !ks_host_evaluate(host, ks_host_inside(host, at + 3), &axis);
  int reach = ks_host_get_reach(host, is_each ? find_loop(host, start) : start);
  for (guint i = 0; i < (setting == ADDRESS ? 3 : 1); i++) {
    if (is_each || i == axis)
      assign(descriptor, name, setting + i, read_values(host, setting, value), reach);
  }
}

/* The variable in "&tex", "tex" or "&tex[i]"; or NULL. */
static const KsHostName *
find_object(const KsHostSource *host, KsHostSpan span)
{
  int at = span.start + ks_host_is(host, span.start, "&");
  int end = ks_host_is(host, at + 1, "[") ? ks_host_next(host, at + 1) : at + 1;

  return end == span.end ? host->tokens[at].name : NULL;
}

static void
add_texture(GArray *textures, Descriptor *descriptor, const KsHostName *object, int at)
{
  Texture texture = {object};

  for (guint i = 0; i < N_SETTINGS; i++)
    texture.values[i] = at <= descriptor->reach[i] ? descriptor->last[i] : descriptor->any[i];
  descriptor->is_used = TRUE;
  g_array_append_val(textures, texture);
}

static void
read_use(const KsHostSource *host, Descriptor *descriptor, int at, GArray *textures)
{
  const KsHostName *name = host->tokens[at].name;
  int opening = host->tokens[at].parent, called = MAX(opening, 1) - 1;

  if (at == name->at) {
    g_autofree char *initial = ks_host_join(host, name->initial);
    gboolean is_zero = initial[strspn(initial, "{}()0")] == '\0' && !ks_host_is(host, opening, "(");

    assign_all(descriptor, name, is_zero ? BIT(0) : ANY, name->end);
  } else if (ks_host_is_any(host, at + 1, ". ->")) {
    read_assignment(host, descriptor, at);
  } else if (ks_host_is(host, called, "cudaCreateTextureObject")) {
    KsHostSpan first = {opening + 1, ks_host_find_comma(host, ks_host_inside(host, opening))};

    add_texture(textures, descriptor, find_object(host, first), at);
  } else if (ks_host_is(host, called, "memset")) {
    assign_all(descriptor, name, BIT(0), ks_host_get_reach(host, find_loop(host, called)));
  } else if (!ks_host_is(host, called, "sizeof")) {
    assign_all(descriptor, name, ANY, name->end);
  }
}

GArray *
ks_host_find_textures(const KsHostSource *host)
{
  g_autoptr(GHashTable) descriptors = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  GArray *textures = g_array_new(FALSE, FALSE, sizeof(Texture));

  for (int at = 0; at < host->end; at++) {
    KsHostName *name = host->tokens[at].name;

    if (name != NULL && name->at == at && name->kind == KS_NAME_VARIABLE &&
        ks_host_has(host, name->type, "cudaTextureDesc"))
      g_hash_table_insert(descriptors, name, g_new0(Descriptor, 1));

    Descriptor *descriptor = name != NULL ? g_hash_table_lookup(descriptors, name) : NULL;
    if (descriptor != NULL)
      read_use(host, descriptor, at, textures);
  }
  ks_foreach (KsHostName, name, host->names) {
    Descriptor *descriptor = g_hash_table_lookup(descriptors, name);

    if (descriptor != NULL && !descriptor->is_used)
      add_texture(textures, descriptor, NULL, name->end);
  }
  return textures->len <= MAX_TEXTURES ? textures : g_array_set_size(textures, 0);
}

/* Adds what that object's textures may have, or with NULL all. FALSE if there are none. */
static gboolean
gather(const GArray *textures, const KsHostName *object, guint n_axes, guint values[ADDRESS + 1])
{
  gboolean found = FALSE;

  for (guint t = 0; t < textures->len; t++) {
    const Texture *texture = &g_array_index(textures, Texture, t);

    if (object != NULL && texture->object != object)
      continue;
    found = TRUE;
    for (guint i = 0; i < ADDRESS + n_axes; i++) {
      guint bits = texture->values[i], repeating = bits & (BIT(WRAPPED) | BIT(MIRRORED));

      /* Only normalized coordinates repeat. */
      if (i >= ADDRESS && repeating != 0 && (texture->values[NORMALIZED] & BIT(0)) != 0)
        bits = (texture->values[NORMALIZED] == BIT(0) ? bits ^ repeating : bits) | BIT(CLAMPED);
      values[MIN(i, ADDRESS)] |= bits;
    }
  }
  return found;
}

static const KsHostName *
find_passed(const KsHostSource *host, const KsMatch *match, const KsSlot *slot)
{
  KsHostSpan items[KS_HOST_MAX_ITEMS];

  return *slot->symbol == '\0' && slot->index < ks_host_split(host, match->launch->arguments, items)
             ? find_object(host, items[slot->index])
             : NULL;
}

static char *
describe(const guint values[ADDRESS + 1])
{
  static const guint order[] = {FILTER, ADDRESS, NORMALIZED};
  GString *text = g_string_new(NULL);

  for (gsize i = 0; i < G_N_ELEMENTS(order); i++) {
    for (guint value = 0; value < 4; value++) {
      if (values[order[i]] == BIT(value))
        g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "",
                               settings[order[i]].words[value]);
    }
  }
  return g_string_free(text, FALSE);
}

void
ks_host_set_samplers(const KsHostSource *host, const GArray *textures, const GArray *matches,
                     KsKernel *kernel)
{
  for (guint p = 1; p < kernel->params->len && textures->len > 0; p++) {
    KsParam *image = kernel->params->pdata[p - 1], *sampler = kernel->params->pdata[p];
    guint values[ADDRESS + 1] = {0}, n_axes = CLAMP(image->image_axes, 1, 3);
    gboolean is_followed = matches->len > 0;

    if (sampler->kind != KS_PARAM_SAMPLER)
      continue;
    for (guint i = 0; is_followed && i < matches->len; i++) {
      const KsHostName *object =
          find_passed(host, &g_array_index(matches, KsMatch, i), &image->slot);

      is_followed = object != NULL && gather(textures, object, n_axes, values);
    }
    if (!is_followed)
      gather(textures, NULL, n_axes, values);
    g_free(sampler->initial);
    sampler->initial = describe(values);
    if (values[READ_MODE] == BIT(1) && image->kind == KS_PARAM_IMAGE)
      ks_set_string(&image->initial, "normalized");
  }
}
