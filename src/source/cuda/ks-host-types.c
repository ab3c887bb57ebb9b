/* The sizes of C's and CUDA's number and vector types. */
#include "source/cuda/ks-host-private.h"

#define MAX_TYPEDEFS 8
#define MAX_WORDS 12

static const struct {
  const char *name;
  guint size;
  gboolean is_integer, has_vectors;
} types[] = {
    {"char", 1, TRUE, TRUE},
    {"uchar", 1, TRUE, TRUE},
    {"short", 2, TRUE, TRUE},
    {"ushort", 2, TRUE, TRUE},
    {"int", 4, TRUE, TRUE},
    {"uint", 4, TRUE, TRUE},
    {"long", sizeof(long), TRUE, TRUE},
    {"ulong", sizeof(long), TRUE, TRUE},
    {"longlong", 8, TRUE, TRUE},
    {"ulonglong", 8, TRUE, TRUE},
    {"float", 4, FALSE, TRUE},
    {"double", 8, FALSE, TRUE},
    {"half", 2, FALSE, TRUE},
    {"__half", 2, FALSE, TRUE},
    {"bool", 1, TRUE},
    {"size_t", 8, TRUE},
    {"int8_t", 1, TRUE},
    {"uint8_t", 1, TRUE},
    {"int16_t", 2, TRUE},
    {"uint16_t", 2, TRUE},
    {"int32_t", 4, TRUE},
    {"uint32_t", 4, TRUE},
    {"int64_t", 8, TRUE},
    {"uint64_t", 8, TRUE},
    {"ptrdiff_t", 8, TRUE},
    {"__nv_bfloat16", 2, FALSE, TRUE},
    {"cuComplex", 8},
    {"cuFloatComplex", 8},
    {"cuDoubleComplex", 16},
    {"cufftComplex", 8},
    {"cufftDoubleComplex", 16},
    {"cufftReal", 4},
    {"cufftDoubleReal", 8},
};

guint
ks_host_measure_type_name(const char *name, gboolean *is_integer)
{
  for (gsize i = 0; i < G_N_ELEMENTS(types); i++) {
    gsize length = strlen(types[i].name);

    if (strncmp(name, types[i].name, length) != 0)
      continue;
    *is_integer = types[i].is_integer && name[length] == '\0';
    if (name[length] == '\0')
      return types[i].size;
    if (types[i].has_vectors && strchr("1234", name[length]) != NULL && name[length + 1] == '\0')
      return types[i].size * (name[length] - '0');
  }
  return *is_integer = FALSE;
}

static guint
measure(const KsHostSource *host, KsHostSpan type, gboolean *is_integer, guint depth)
{
  const char *word = NULL;

  for (int at = type.start; at < type.end; at++) {
    const KsHostName *name = host->tokens[at].name;

    if (type.end - at > MAX_WORDS || depth > MAX_TYPEDEFS)
      return 0;
    if (ks_host_is_any(host, at,
                       "const constexpr static inline volatile register typedef std :: &"))
      continue;
    if (name != NULL && name->kind == KS_NAME_TYPE && at == type.end - 1)
      return name->is_unsure ? 0 : measure(host, name->type, is_integer, depth + 1);
    if (ks_host_is_any(host, at, "int unsigned signed"))
      word = word != NULL ? word : "int";
    else if (g_strcmp0(word, "long") == 0 && ks_host_is(host, at, "long"))
      word = "longlong";
    else if (word == NULL || g_str_equal(word, "int"))
      word = host->tokens[at].text;
    else
      return 0;
  }
  return word != NULL ? ks_host_measure_type_name(word, is_integer) : 0;
}

guint
ks_host_measure_type(const KsHostSource *host, KsHostSpan type, gboolean *is_integer)
{
  *is_integer = FALSE;
  return measure(host, type, is_integer, 0);
}
