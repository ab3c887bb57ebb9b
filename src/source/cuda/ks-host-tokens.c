/* Host code as tokens, and ways to move among them. */
#include "source/cuda/ks-code-text.h"
#include "source/cuda/ks-host-private.h"

#define MARGIN 8
#define MAX_WORD 256

static gsize
measure_token(const char *at)
{
  gsize length = 0;

  while (length < MAX_WORD && (g_ascii_isalnum(at[length]) || at[length] == '_' ||
                               (g_ascii_isdigit(*at) && (at[length] == '.' || at[length] == '\''))))
    length++;
  if (length > 0)
    return length;
  if (at[0] == at[1] && (*at == '<' || *at == '>') && at[2] == '=')
    return 3;
  return 1 + ((at[1] == '=' && strchr("+-*/%&|^<>=!", *at) != NULL) ||
              (at[1] == *at && strchr("+-&|<:#", *at) != NULL) || (*at == '-' && at[1] == '>'));
}

GArray *
ks_host_lex(GStringChunk *texts, const char *code, gsize start, gsize end)
{
  g_autoptr(GString) text = g_string_new(NULL);
  GArray *tokens = g_array_new(FALSE, FALSE, sizeof(KsToken));

  for (gsize at = start; at < end; at += MAX(text->len, 1)) {
    g_string_truncate(text, 0);
    if (g_ascii_isspace(code[at]) || code[at] == '\\')
      continue;
    g_string_append_len(text, code + at, (gssize)measure_token(code + at));

    KsToken token = {g_string_chunk_insert_const(texts, text->str), .offset = (int)at};
    KsToken *last = tokens->len > 0 ? &g_array_index(tokens, KsToken, tokens->len - 1) : NULL;
    if (last != NULL && g_str_equal(token.text, "<") && g_str_equal(last->text, "<<"))
      last->text = g_string_chunk_insert_const(texts, "<<<");
    else
      g_array_append_val(tokens, token);
  }
  return tokens;
}

static gboolean
is_opening(const KsToken *token)
{
  return strchr("([{", *token->text) != NULL;
}

/* A brace also closes what was left open inside it. Any other odd bracket ends a statement. */
static void
pair_brackets(KsHostSource *host)
{
  KsToken *tokens = host->tokens;
  int open = 0;

  for (int at = 0; at < host->end + MARGIN; at++) {
    char first = *tokens[at].text;

    while (open > 0 && (at == host->end || (first == '}' && *tokens[open].text != '{'))) {
      tokens[open].mate = at;
      open = tokens[open].parent;
    }
    tokens[at].mate = at;
    if (strchr(")]}", first) != NULL &&
        *tokens[open].text == "([{"[(first > ')') + (first > ']')]) {
      tokens[at].mate = open;
      tokens[open].mate = at;
      open = tokens[open].parent;
    } else if (strchr(")]}", first) != NULL) {
      tokens[at].text = tokens[0].text;
    }
    tokens[at].parent = open;
    open = is_opening(&tokens[at]) ? at : open;
  }
}

static void
find_stops(KsHostSource *host)
{
  for (int at = host->end + MARGIN - 1; at >= 0; at--) {
    KsToken *token = &host->tokens[at];

    token->stop = strchr(";)]}", *token->text) != NULL ? at
                  : *token->text == '{'                ? token->mate
                                                       : host->tokens[token->mate + 1].stop;
  }
}

KsHostSource *
ks_host_new(const char *source)
{
  KsHostSource *host = g_new0(KsHostSource, 1);
  KsToken margin[MARGIN];

  host->code = ks_code_text_new(source);
  host->texts = g_string_chunk_new(4096);
  host->names = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < MARGIN; i++)
    margin[i] = (KsToken){g_string_chunk_insert_const(host->texts, ";"), .offset = -1};

  GArray *tokens =
      g_array_prepend_vals(ks_host_expand(source, host->code, host->texts), margin, MARGIN);
  host->end = (int)tokens->len;
  host->tokens = (KsToken *)g_array_free(g_array_append_vals(tokens, margin, MARGIN), FALSE);
  pair_brackets(host);
  find_stops(host);
  ks_host_resolve(host);
  return host;
}

void
ks_host_free(KsHostSource *host)
{
  g_free(host->code);
  g_string_chunk_free(host->texts);
  g_free(host->tokens);
  g_ptr_array_unref(host->names);
  g_free(host);
}

gboolean
ks_host_is_any(const KsHostSource *host, int at, const char *texts)
{
  const char *text = host->tokens[at].text;

  for (const char *next = texts; (next = strchr(next, *text)) != NULL; next++) {
    gsize length = strcspn(next, " ");

    if ((next == texts || next[-1] == ' ') && strncmp(next, text, length) == 0 &&
        text[length] == '\0')
      return TRUE;
  }
  return FALSE;
}

gboolean
ks_host_has(const KsHostSource *host, KsHostSpan span, const char *texts)
{
  for (int at = span.start; at < MIN(span.end, span.start + KS_HOST_MAX_STEPS); at++) {
    if (ks_host_is_any(host, at, texts))
      return TRUE;
  }
  return FALSE;
}

int
ks_host_next(const KsHostSource *host, int at)
{
  return MIN(MAX(host->tokens[at].mate, at) + 1, host->end);
}

KsHostSpan
ks_host_inside(const KsHostSource *host, int opening)
{
  return (KsHostSpan){opening + 1, host->tokens[opening].mate};
}

int
ks_host_close_angle(const KsHostSource *host, int opening)
{
  int depth = 0;

  for (int at = opening, n = 0; at < host->tokens[opening].stop && n < KS_HOST_MAX_ITEMS * 2;
       at = ks_host_next(host, at), n++) {
    depth += ks_host_is(host, at, "<") - ks_host_is(host, at, ">");
    if (depth == 0)
      return at;
    if (ks_host_is(host, at, "<<<"))
      break;
  }
  return 0;
}

static gboolean
may_be_template(const KsHostSource *host, int at)
{
  const KsHostName *name = host->tokens[at].name;

  return ks_host_is_word(host, at) && (name == NULL || name->kind >= KS_NAME_TYPE);
}

int
ks_host_find_comma(const KsHostSource *host, KsHostSpan span)
{
  for (int at = span.start, n = 0; at < span.end && n < KS_HOST_MAX_STEPS; n++) {
    if (ks_host_is(host, at, ",") || ks_host_is(host, at, ";"))
      return at;
    if (ks_host_is(host, at, "<") && may_be_template(host, at - 1)) {
      int closing = ks_host_close_angle(host, at);

      at = closing > 0 && closing < span.end ? closing : at;
      n += KS_HOST_MAX_STEPS / 8;
    }
    at = ks_host_next(host, at);
  }
  return span.end;
}

guint
ks_host_split(const KsHostSource *host, KsHostSpan span, KsHostSpan items[KS_HOST_MAX_ITEMS])
{
  guint count = 0;

  while (span.start < span.end && count < KS_HOST_MAX_ITEMS) {
    items[count] = (KsHostSpan){span.start, ks_host_find_comma(host, span)};
    span.start = items[count++].end + 1;
  }
  return count;
}

char *
ks_host_join(const KsHostSource *host, KsHostSpan span)
{
  GString *text = g_string_new(NULL);

  for (int at = span.start; at < MIN(span.end, span.start + KS_HOST_MAX_STEPS); at++) {
    if (at > span.start && ks_host_is_word(host, at - 1) && ks_host_is_word(host, at))
      g_string_append_c(text, ' ');
    g_string_append(text, host->tokens[at].text);
  }
  return g_string_free(text, FALSE);
}

int
ks_host_get_reach(const KsHostSource *host, int at)
{
  const KsToken *token = &host->tokens[at], *parent = &host->tokens[token->parent];

  return ks_host_is_any(host, at - 1, "; { }") && *parent->text == '{' &&
                 parent->branch == token->branch
             ? parent->mate
             : 0;
}
