/* Where host code launches kernels, and the instances of templates that it names there. */
#include "source/cuda/ks-host-hints.h"
#include "source/cuda/ks-host-private.h"

#define MAX_INSTANCES 16
#define MAX_NESTING 16

/* The start of "a::b::name". */
static int
find_qualified(const KsHostSource *host, int last)
{
  int at = last;

  while (last - at < MAX_NESTING && ks_host_is(host, at - 1, "::") && ks_host_is_word(host, at - 2))
    at -= 2;
  return at;
}

static gboolean
read_kernel(const KsHostSource *host, int chevrons, KsHostLaunch *launch)
{
  int at = chevrons - 1;

  if (ks_host_is(host, at, ">")) {
    for (int depth = 1; depth > 0;) {
      at = MIN(host->tokens[at - 1].mate, at - 1);
      if (chevrons - at > KS_HOST_MAX_STEPS || ks_host_is_any(host, at, "; { <<<"))
        return FALSE;
      depth += ks_host_is(host, at, ">") - ks_host_is(host, at, "<");
    }
    launch->instance = (KsHostSpan){at + 1, chevrons - 1};
    at--;
  }
  launch->name = (KsHostSpan){find_qualified(host, at), at + 1};
  return ks_host_is_word(host, at);
}

static gboolean
read_configuration(const KsHostSource *host, int chevrons, KsHostLaunch *launch)
{
  KsHostSpan items[KS_HOST_MAX_ITEMS];
  int at = chevrons + 1;

  for (int n = 0; !(ks_host_is(host, at, ">") && ks_host_is(host, at + 1, ">") &&
                    ks_host_is(host, at + 2, ">") && ks_host_is(host, at + 3, "("));
       at = ks_host_next(host, at)) {
    if (n++ > KS_HOST_MAX_STEPS || ks_host_is_any(host, at, "; ) } <<<"))
      return FALSE;
  }

  guint count = ks_host_split(host, (KsHostSpan){chevrons + 1, at}, items);
  if (count < 2 || count > 4)
    return FALSE;
  launch->block = items[1];
  launch->shared = count > 2 ? items[2] : (KsHostSpan){at, at};
  launch->arguments = ks_host_inside(host, at + 3);
  return TRUE;
}

GArray *
ks_host_find_launches(const KsHostSource *host)
{
  GArray *launches = g_array_new(FALSE, FALSE, sizeof(KsHostLaunch));

  for (int at = 0; at < host->end; at++) {
    KsHostLaunch launch = {0};

    if (ks_host_is(host, at, "<<<") && read_kernel(host, at, &launch) &&
        read_configuration(host, at, &launch))
      g_array_append_val(launches, launch);
  }
  return launches;
}

char *
ks_host_dup_namespace(const KsHostSource *host, int at)
{
  GString *path = g_string_new(NULL);

  for (int n = 0; (at = host->tokens[at].parent) > 0 && n < MAX_NESTING; n++) {
    KsHostSpan name = {find_qualified(host, at - 1), at};

    if (ks_host_is(host, name.start - 1, "namespace")) {
      g_autofree char *text = ks_host_join(host, name);

      g_string_prepend(g_string_prepend(path, "::"), text);
    }
  }
  return g_string_free(path, FALSE);
}

char *
ks_host_dup_written(const KsHostSource *host, KsHostSpan item)
{
  int start = host->tokens[item.start - 1].offset, end = host->tokens[item.end].offset;
  GString *text = g_string_new(NULL);

  for (int i = start + 1; start >= 0 && end - start < KS_HOST_MAX_STEPS && i < end; i++) {
    if (!g_ascii_isspace(host->code[i]) && host->code[i] != '\\')
      g_string_append_c(text, host->code[i]);
    else if (text->len > 0 && text->str[text->len - 1] != ' ')
      g_string_append_c(text, ' ');
  }

  g_autofree char *written = g_strchomp(g_string_free(text, FALSE));
  return *written != '\0' ? g_steal_pointer(&written) : ks_host_join(host, item);
}

/* As it can be named outside the host function; or NULL. */
static char *
dup_argument(const KsHostSource *host, KsHostSpan item)
{
  gint64 number;

  if (item.start == item.end || item.end - item.start > KS_HOST_MAX_ITEMS)
    return NULL;
  for (int at = item.start; at < item.end; at++) {
    if (host->tokens[at].name != NULL && host->tokens[at].name->is_local)
      return ks_host_evaluate(host, item, &number) ? g_strdup_printf("%" G_GINT64_FORMAT, number)
                                                   : NULL;
  }
  return ks_host_dup_written(host, item);
}

static char *
dup_instance(const KsHostSource *host, const KsHostLaunch *launch)
{
  const KsHostName *kernel = host->tokens[launch->name.end - 1].name;
  KsHostSpan items[KS_HOST_MAX_ITEMS];
  guint count = ks_host_split(host, launch->instance, items);
  g_auto(GStrv) arguments = g_new0(char *, count + 1);

  if (launch->instance.start == 0 || (kernel != NULL && count < kernel->n_needed))
    return NULL;
  for (guint i = 0; i < count; i++) {
    if ((arguments[i] = dup_argument(host, items[i])) == NULL)
      return NULL;
  }

  gboolean is_bare = kernel != NULL && launch->name.end == launch->name.start + 1;
  g_autofree char *path = ks_host_dup_namespace(host, is_bare ? kernel->at : 0);
  g_autofree char *name = ks_host_join(host, launch->name), *list = g_strjoinv(", ", arguments);
  return g_strdup_printf("%s%s<%s>", path, name, list);
}

GStrv
ks_host_hints_list_instances(const char *source)
{
  g_autoptr(KsHostSource) host = ks_host_new(source);
  g_autoptr(GArray) launches = ks_host_find_launches(host);
  GStrv instances = g_new0(char *, MAX_INSTANCES + 1);

  for (guint i = 0, count = 0; i < MIN(launches->len, 4096) && count < MAX_INSTANCES; i++) {
    g_autofree char *instance = dup_instance(host, &g_array_index(launches, KsHostLaunch, i));

    if (instance != NULL && g_utf8_validate(instance, -1, NULL) &&
        !g_strv_contains((const char *const *)instances, instance))
      instances[count++] = g_steal_pointer(&instance);
  }
  return instances;
}
