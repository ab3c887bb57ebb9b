/* One pass over host code, which finds the declaration of each name and what may change it. */
#include "source/cuda/ks-host-private.h"

#define MAX_TYPE_LENGTH 24
#define STATEMENTS "return else case goto new delete sizeof do throw if for while switch operator"

typedef struct {
  KsHostSource *host;
  GHashTable *visible; /* the innermost KsHostName for each text */
  GHashTable *heads;   /* for a brace that holds no statements, the keyword before it */
  int template_end;    /* of the last template, with the parameters that it needs */
  guint n_needed;
} Resolver;

static KsHostName *
look_up(Resolver *resolver, int at)
{
  gpointer text = (gpointer)resolver->host->tokens[at].text;
  KsHostName *first = g_hash_table_lookup(resolver->visible, text), *name = first;

  while (name != NULL && name->end < at)
    name = name->hidden;
  if (name != first)
    g_hash_table_insert(resolver->visible, text, name);
  return name;
}

static gboolean
is_variable(const KsHostName *name)
{
  return name != NULL && name->kind == KS_NAME_VARIABLE;
}

static gboolean
has_head(Resolver *resolver, int brace, const char *keywords)
{
  int head = GPOINTER_TO_INT(g_hash_table_lookup(resolver->heads, GINT_TO_POINTER(brace)));

  return head > 0 && ks_host_is_any(resolver->host, head, keywords);
}

/* Namespaces count as one scope, in which two things of one name are both unsure. */
static KsHostName *
declare(Resolver *resolver, int at, KsNameKind kind, int scope)
{
  const KsToken *tokens = resolver->host->tokens;
  KsHostName *name = g_new(KsHostName, 1), *hidden = look_up(resolver, at);
  gboolean is_global = scope == 0 || has_head(resolver, scope, "namespace extern");

  *name = (KsHostName){kind, at, tokens[scope].mate, hidden, .is_local = !is_global};
  if (is_global)
    name->end = resolver->host->end;
  else if (*tokens[scope].text != '{')
    name->end = tokens[scope].stop;
  if (hidden != NULL && hidden->end == name->end)
    name->is_unsure = hidden->is_unsure = TRUE;
  g_ptr_array_add(resolver->host->names, name);
  g_hash_table_insert(resolver->visible, (gpointer)tokens[at].text, name);
  return resolver->host->tokens[at].name = name;
}

/* The name in "const std::size_t *name", or 0 if no declaration begins there. */
static int
find_declared(Resolver *resolver, int start)
{
  const KsHostSource *host = resolver->host;
  int at = start, n_words = 0;

  if (!ks_host_is_word(host, at) ||
      (!ks_host_is_word(host, at + 1) && is_variable(look_up(resolver, at))))
    return 0;
  for (int n = 0; n < MAX_TYPE_LENGTH; n++, at = ks_host_next(host, at)) {
    int closing;

    if (ks_host_is_any(host, at, STATEMENTS))
      return 0;
    if (g_str_has_prefix(host->tokens[at].text, "__") && ks_host_is(host, at + 1, "("))
      at++;
    else if (ks_host_is_word(host, at))
      n_words += !ks_host_is(host, at - 1, "::");
    else if (ks_host_is(host, at, "<") && (closing = ks_host_close_angle(host, at)) > 0)
      at = closing;
    else if (!ks_host_is_any(host, at, ":: * & &&"))
      break;
  }
  return n_words > 1 && ks_host_is_word(host, at - 1) && ks_host_is_any(host, at, "= ; , ( ) { [ :")
             ? at - 1
             : 0;
}

static void
declare_function(Resolver *resolver, int at)
{
  const KsHostSource *host = resolver->host;
  KsHostName *name = declare(resolver, at, KS_NAME_FUNCTION, 0);
  KsHostSpan params[KS_HOST_MAX_ITEMS];
  guint count = ks_host_split(host, ks_host_inside(host, at + 1), params);

  name->n_needed = at < resolver->template_end ? resolver->n_needed : 0;
  name->by_reference = name->hidden != NULL ? name->hidden->by_reference : 0;
  for (guint i = 0; i < count; i++) {
    if (ks_host_has(host, params[i], "& &&") && !ks_host_has(host, params[i], "const"))
      name->by_reference |= G_GUINT64_CONSTANT(1) << i;
  }
}

/* Returns where its declarator ends. */
static int
declare_variable(Resolver *resolver, KsHostSpan type, int at)
{
  const KsHostSource *host = resolver->host;
  int scope = host->tokens[at].parent;
  int end =
      ks_host_find_comma(host, (KsHostSpan){at, scope > 0 ? host->tokens[scope].mate : host->end});
  gboolean is_type = ks_host_has(host, type, "typedef using");
  KsHostName *name = declare(resolver, at, is_type ? KS_NAME_TYPE : KS_NAME_VARIABLE, scope);

  name->is_const = ks_host_has(host, type, "const constexpr");
  name->is_direct = ks_host_is_any(host, at + 1, "( {");
  name->initial = (KsHostSpan){MIN(at + 1 + !name->is_direct, end), end};
  name->type = ks_host_is(host, type.start, "using") ? name->initial : type;
  name->is_unsure |= ks_host_is(host, scope, "(") || ks_host_is(host, at + 1, "[") ||
                     ks_host_is(host, at - 1, "*") || ks_host_has(host, type, "extern") ||
                     (!name->is_const && !is_type &&
                      (ks_host_is(host, at - 1, "&") || has_head(resolver, scope, "struct class")));
  return end;
}

static void
read_declaration(Resolver *resolver, int start, gboolean may_be_several)
{
  const KsHostSource *host = resolver->host;
  int at = find_declared(resolver, start), scope = host->tokens[start].parent;
  KsHostSpan type = {start, at};

  if (at == 0 || host->tokens[at].name != NULL)
    return;
  if (ks_host_is_any(host, at - 1, "struct class union enum namespace")) {
    declare(resolver, at, ks_host_is(host, at - 1, "namespace") ? KS_NAME_NAMESPACE : KS_NAME_TYPE,
            scope);
  } else if (ks_host_is(host, at + 1, "(") &&
             (scope == 0 || has_head(resolver, scope, "namespace extern struct class")) &&
             !g_ascii_isdigit(*host->tokens[at + 2].text) &&
             !is_variable(look_up(resolver, at + 2))) {
    declare_function(resolver, at);
  } else if (!ks_host_is(host, at - 1, "::")) {
    do {
      at = declare_variable(resolver, type, at);
      may_be_several &= ks_host_is(host, at++, ",");
      while (ks_host_is_any(host, at, "* &"))
        at++;
    } while (may_be_several && ks_host_is_word(host, at) && host->tokens[at].name == NULL);
  }
}

static void
read_template(Resolver *resolver, int opening)
{
  const KsHostSource *host = resolver->host;
  int closing = ks_host_close_angle(host, opening);
  KsHostSpan params[KS_HOST_MAX_ITEMS];
  guint count = ks_host_split(host, (KsHostSpan){opening + 1, closing}, params);

  resolver->template_end = host->tokens[opening].stop;
  resolver->n_needed = 0;
  for (guint i = 0; i < count; i++) {
    int end = params[i].start;

    while (end < params[i].end && !ks_host_is(host, end, "="))
      end = ks_host_next(host, end);
    resolver->n_needed += end == params[i].end && !ks_host_has(host, params[i], ".");
    if (end - params[i].start > 1 && ks_host_is_word(host, end - 1) &&
        host->tokens[end - 1].name == NULL)
      declare(resolver, end - 1, KS_NAME_TEMPLATE_PARAM, opening);
  }
  if (closing > 0)
    read_declaration(resolver, closing + 1, FALSE);
}

static void
read_enumerators(Resolver *resolver, int brace)
{
  const KsHostSource *host = resolver->host;
  KsHostSpan rest = ks_host_inside(host, brace), initial = {0};

  for (int above = 0; rest.start < rest.end && ks_host_is_word(host, rest.start); above++) {
    KsHostName *name = declare(resolver, rest.start, KS_NAME_VARIABLE, host->tokens[brace].parent);
    int end = ks_host_find_comma(host, rest);

    if (ks_host_is(host, rest.start + 1, "=")) {
      initial = (KsHostSpan){rest.start + 2, end};
      above = 0;
    }
    name->is_const = TRUE;
    name->initial = initial;
    name->enumerated = above;
    rest.start = end + 1;
  }
}

static void
read_head(Resolver *resolver, int brace)
{
  const KsHostSource *host = resolver->host;

  for (int at = brace - 1; at > brace - MAX_TYPE_LENGTH && !ks_host_is_any(host, at, "; { } ) =");
       at--) {
    if (ks_host_is_any(host, at, "namespace extern struct class enum")) {
      g_hash_table_insert(resolver->heads, GINT_TO_POINTER(brace), GINT_TO_POINTER(at));
      if (ks_host_is(host, at, "enum"))
        read_enumerators(resolver, brace);
      return;
    }
  }
}

/* Those of a function with a body, or what a for or an if declares. */
static void
read_params(Resolver *resolver, int opening)
{
  const KsHostSource *host = resolver->host;
  KsHostSpan params[KS_HOST_MAX_ITEMS];

  if (ks_host_is_any(host, opening - 1, "for if while switch")) {
    if (ks_host_is_any(host, find_declared(resolver, opening + 1) + 1, "= :"))
      read_declaration(resolver, opening + 1, TRUE);
  } else if (ks_host_is_any(host, ks_host_next(host, opening),
                            "{ : -> const noexcept override mutable try")) {
    guint count = ks_host_split(host, ks_host_inside(host, opening), params);

    for (guint i = 0; i < count; i++)
      read_declaration(resolver, params[i].start, FALSE);
  }
}

/* A function that the text does not declare may, if it is not called for its result. */
static gboolean
may_change_argument(const KsHostSource *host, const KsHostName *name, int at)
{
  int opening = host->tokens[at].parent, position = 0;
  const KsToken *called = &host->tokens[MAX(opening, 1) - 1];

  /* A template, but neither a cast nor a launch. */
  if (ks_host_is(host, opening, "(") && ks_host_is(host, opening - 1, ">"))
    return !ks_host_is(host, opening - 2, ">") &&
           !ks_host_has(host, (KsHostSpan){opening - 6, opening}, "static_cast min max");
  if (!ks_host_is(host, opening, "(") || !ks_host_is_word(host, opening - 1) ||
      ks_host_is_any(host, opening - 1, STATEMENTS " dim3") ||
      g_str_has_prefix(called->text, "cuda") || g_str_has_suffix(called->text, "rintf") ||
      (is_variable(called->name) && called->name->at == opening - 1))
    return FALSE;
  if (called->name == NULL || called->name->kind != KS_NAME_FUNCTION)
    return (name->initial.start == name->initial.end && name->last_write == 0) ||
           (ks_host_is_any(host, opening - 2, "; { } ) . -> :: else") &&
            ks_host_is(host, ks_host_next(host, opening), ";") &&
            !ks_host_is_any(host, opening - 1, "min max"));
  if (at - opening > KS_HOST_MAX_STEPS)
    return called->name->by_reference != 0;
  for (int i = opening + 1; called->name->by_reference != 0 && i < at; i = ks_host_next(host, i))
    position += ks_host_is(host, i, ",");
  return (called->name->by_reference >> MIN(position, 63) & 1) != 0;
}

static void
note_write(const KsHostSource *host, KsHostName *name, int at)
{
  gboolean has_axis = ks_host_is(host, at + 1, ".") && ks_host_is_any(host, at + 2, "x y z");
  int after = at + (has_axis ? 3 : 1);

  if (ks_host_is(host, after, "=")) {
    for (int axis = 0; axis < 3; axis++) {
      if (!has_axis || *host->tokens[at + 2].text == 'x' + axis)
        name->assignments[axis] = name->assignments[axis] == 0 ? at : -1;
    }
    name->last_write = at;
  } else if (ks_host_is_any(host, after, "++ -- += -= *= /= %= &= |= ^= <<= >>=") ||
             ks_host_is_any(host, at - 1, "++ --") ||
             (ks_host_is(host, at - 1, "&") && ks_host_is_any(host, at - 2, "( ) , = {")) ||
             (ks_host_is(host, at - 1, "=") && ks_host_is(host, at - 3, "&")) ||
             (ks_host_is(host, at - 1, ">") && ks_host_is(host, at - 2, ">") &&
              ks_host_is_any(host, after, "; >")) ||
             (ks_host_is_any(host, at - 1, "( ,") && ks_host_is_any(host, after, ", )") &&
              may_change_argument(host, name, at))) {
    name->is_unsure = TRUE;
    name->last_write = at;
  }
}

/* Of an object or a class, and so not the name that is in scope. */
static gboolean
is_member(const KsHostSource *host, const KsHostName *name, int at)
{
  const KsHostName *owner = host->tokens[at - 2].name;

  if (!ks_host_is(host, at - 1, "::"))
    return ks_host_is_any(host, at - 1, ". ->");
  return name->is_local || ks_host_is(host, at - 2, ">") ||
         (ks_host_is_word(host, at - 2) && (owner == NULL || owner->kind != KS_NAME_NAMESPACE));
}

static void
read_use(Resolver *resolver, int at)
{
  const KsHostSource *host = resolver->host;
  KsHostName *name = look_up(resolver, at);

  if (name == NULL || (name->kind != KS_NAME_FUNCTION && is_member(host, name, at)))
    return;
  host->tokens[at].name = name;
  if (is_variable(name) && !name->is_const)
    note_write(host, name, at);
}

void
ks_host_resolve(KsHostSource *host)
{
  g_autoptr(GHashTable) visible = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) heads = g_hash_table_new(NULL, NULL);
  Resolver resolver = {host, visible, heads};

  for (int at = 1; at < host->end; at++) {
    if (ks_host_is(host, at, "{"))
      read_head(&resolver, at);
    else if (ks_host_is(host, at, "("))
      read_params(&resolver, at);
    else if (ks_host_is(host, at, "template") && ks_host_is(host, at + 1, "<"))
      read_template(&resolver, at + 1);
    else if (ks_host_is_word(host, at) && ks_host_is_any(host, at - 1, "; { } :") &&
             !ks_host_is(host, host->tokens[at].parent, "("))
      read_declaration(&resolver, at, TRUE);
    if (ks_host_is_word(host, at) && host->tokens[at].name == NULL)
      read_use(&resolver, at);
  }
}
