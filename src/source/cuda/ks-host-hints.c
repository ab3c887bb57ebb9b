/* Which launches are those of which kernel. */
#include "source/cuda/ks-host-hints.h"

#include "source/cuda/ks-host-private.h"

#define MAX_LAUNCHES 512 /* that are tried for one kernel */
#define MAX_RIVALS 32

/* "a::blur<float, 3>(float *, int)" in parts. */
typedef struct {
  KsKernel *kernel;
  char *path;       /* "a::blur" */
  const char *word; /* "blur" */
  GStrv instance;
  GStrv overload; /* NULL unless it has a list of parameters */
} Signature;

/* The kernels and launches with one last word in their names. */
typedef struct {
  GPtrArray *signatures, *launches;
} Namesakes;

typedef enum {
  OTHER,
  ALIKE,
  SAME
} Likeness;

static void
signature_free(gpointer data)
{
  Signature *signature = data;

  g_free(signature->path);
  g_strfreev(signature->instance);
  g_strfreev(signature->overload);
  g_free(signature);
}

static void
namesakes_free(gpointer data)
{
  g_ptr_array_unref(((Namesakes *)data)->signatures);
  g_ptr_array_unref(((Namesakes *)data)->launches);
  g_free(data);
}

static Namesakes *
get_namesakes(GHashTable *by_word, const char *word)
{
  Namesakes *namesakes = g_hash_table_lookup(by_word, word);

  if (namesakes == NULL) {
    namesakes = g_new(Namesakes, 1);
    *namesakes = (Namesakes){g_ptr_array_new(), g_ptr_array_new()};
    g_hash_table_insert(by_word, (gpointer)word, namesakes);
  }
  return namesakes;
}

/* The items in the brackets at `*at`, which moves past them. */
static GStrv
read_items(const char **at)
{
  g_autoptr(GStrvBuilder) items = g_strv_builder_new();
  const char *start = *at + 1;
  int depth = 0;

  do {
    char letter = *(*at)++;

    depth += (letter == '<' || letter == '(') - (letter == '>' || letter == ')');
    if (depth == (letter == ',') && *at - 1 > start) {
      g_autofree char *item = g_strndup(start, *at - 1 - start);

      g_strv_builder_add(items, g_strstrip(item));
      start = *at;
    }
  } while (depth > 0 && **at != '\0');
  return g_strv_builder_end(items);
}

static Signature *
signature_new(KsKernel *kernel)
{
  Signature *signature = g_new0(Signature, 1);
  const char *at = kernel->name + strcspn(kernel->name, "<(");

  signature->kernel = kernel;
  signature->path = g_strndup(kernel->name, at - kernel->name);

  const char *colon = strrchr(signature->path, ':');
  signature->word = colon != NULL ? colon + 1 : signature->path;
  signature->instance = *at == '<' ? read_items(&at) : g_new0(char *, 1);
  signature->overload = *at == '(' ? read_items(&at) : NULL;
  return signature;
}

static gboolean
equal_but_for_spaces(const char *one, const char *other)
{
  for (;; one++, other++) {
    one += strspn(one, " ");
    other += strspn(other, " ");
    if (*one != *other || *one == '\0')
      return *one == *other;
  }
}

/* A block often follows a template's numbers, and seldom its types and switches. */
static Likeness
compare_argument(const KsHostSource *host, KsHostSpan item, const char *wanted)
{
  g_autofree char *written = ks_host_dup_written(host, item), *expanded = ks_host_join(host, item);
  const KsHostName *name = item.end == item.start + 1 ? host->tokens[item.start].name : NULL;
  gint64 number;

  if (equal_but_for_spaces(written, wanted) || equal_but_for_spaces(expanded, wanted) ||
      (name != NULL && name->kind == KS_NAME_TEMPLATE_PARAM))
    return SAME;
  if (ks_host_is_any(host, item.start, "true false") || !ks_host_evaluate(host, item, &number))
    return g_ascii_isdigit(*wanted) ? OTHER : ALIKE;

  char *end;
  return g_ascii_strtoll(wanted, &end, 0) == number && end > wanted &&
                 end[strspn(end, "uUlL")] == '\0'
             ? SAME
             : OTHER;
}

static Likeness
compare_instance(const KsHostSource *host, const KsHostLaunch *launch, GStrv instance)
{
  KsHostSpan items[KS_HOST_MAX_ITEMS];
  guint count = ks_host_split(host, launch->instance, items);
  Likeness likeness = count > g_strv_length(instance) ? OTHER
                      : instance[count] != NULL       ? ALIKE
                                                      : SAME;

  for (guint i = 0; i < count && likeness != OTHER; i++) {
    Likeness next = compare_argument(host, items[i], instance[i]);

    likeness = MIN(likeness, next);
  }
  return likeness;
}

/* 0 if the launch cannot mean that function. Otherwise more, the nearer its namespace is. */
static gsize
rate(const KsHostSource *host, const KsHostLaunch *launch, const Signature *signature)
{
  g_autofree char *written = ks_host_join(host, launch->name);
  g_autofree char *around = ks_host_dup_namespace(host, launch->name.start);
  KsHostSpan items[KS_HOST_MAX_ITEMS];

  if (!g_str_has_suffix(signature->path, written) ||
      (launch->instance.start > 0 && strchr(signature->kernel->name, '<') == NULL) ||
      (signature->overload != NULL &&
       g_strv_length(signature->overload) != ks_host_split(host, launch->arguments, items)))
    return 0;

  gsize left_off = strlen(signature->path) - strlen(written);
  return strncmp(signature->path, around, left_off) == 0 ? 2 + left_off : 1;
}

static gboolean
is_same_function(const Signature *one, const Signature *other)
{
  return g_str_equal(one->path, other->path) &&
         (one->overload == NULL || other->overload == NULL ||
          g_strv_equal((const char *const *)one->overload, (const char *const *)other->overload));
}

static gboolean
is_meant(const KsHostSource *host, const KsHostLaunch *launch, const Signature *signature,
         GPtrArray *rivals)
{
  gsize rating = rate(host, launch, signature);

  ks_foreach (Signature, rival, rivals) {
    if (rate(host, launch, rival) >= rating)
      return FALSE;
  }
  return rating > 0;
}

/* KsMatch: the launches of that very instance, or else those of similar ones. */
static GArray *
find_matches(const KsHostSource *host, const Namesakes *namesakes, const Signature *signature)
{
  g_autoptr(GPtrArray) rivals = g_ptr_array_new();
  GArray *matches = g_array_new(FALSE, FALSE, sizeof(KsMatch));
  Likeness best = ALIKE;

  ks_foreach (Signature, other, namesakes->signatures) {
    if (!is_same_function(other, signature))
      g_ptr_array_add(rivals, other);
  }
  for (guint i = 0; i < MIN(namesakes->launches->len, MAX_LAUNCHES) && rivals->len < MAX_RIVALS;
       i++) {
    const KsHostLaunch *launch = namesakes->launches->pdata[i];
    Likeness likeness = compare_instance(host, launch, signature->instance);

    if (likeness < best || !is_meant(host, launch, signature, rivals))
      continue;
    if (likeness > best)
      g_array_set_size(matches, 0);
    best = likeness;

    KsMatch match = {launch, signature->kernel, signature->instance, likeness == SAME};
    g_array_append_val(matches, match);
  }
  return matches;
}

/* Both from one launch, as a size may suit only its own block. */
static void
set_launch(const KsHostSource *host, const GArray *matches, KsKernel *kernel)
{
  for (guint i = 0; i < matches->len; i++) {
    const KsMatch *match = &g_array_index(matches, KsMatch, i);
    gboolean has_block = ks_host_evaluate_block(host, match, kernel->launch_block);

    if (has_block || *kernel->launch_shared == '\0') {
      g_autofree char *shared = match->is_exact ? ks_host_dup_shared(host, match) : NULL;

      ks_set_string(&kernel->launch_shared, shared != NULL ? shared : "");
    }
    if (has_block)
      return;
  }
}

void
ks_host_hints_apply(KsProgram *program, const char *source)
{
  g_autoptr(KsHostSource) host = ks_host_new(source);
  g_autoptr(GArray) launches = ks_host_find_launches(host);
  g_autoptr(GArray) textures = ks_host_find_textures(host);
  g_autoptr(GPtrArray) signatures = g_ptr_array_new_with_free_func(signature_free);
  g_autoptr(GHashTable) by_word =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, namesakes_free);

  ks_foreach (KsKernel, kernel, program->kernels) {
    Signature *signature = signature_new(kernel);

    g_ptr_array_add(signatures, signature);
    g_ptr_array_add(get_namesakes(by_word, signature->word)->signatures, signature);
  }
  for (guint i = 0; i < launches->len; i++) {
    KsHostLaunch *launch = &g_array_index(launches, KsHostLaunch, i);

    g_ptr_array_add(get_namesakes(by_word, host->tokens[launch->name.end - 1].text)->launches,
                    launch);
  }
  ks_foreach (Signature, signature, signatures) {
    g_autoptr(GArray) matches =
        find_matches(host, get_namesakes(by_word, signature->word), signature);

    set_launch(host, matches, signature->kernel);
    ks_host_set_samplers(host, textures, matches, signature->kernel);
  }
}
