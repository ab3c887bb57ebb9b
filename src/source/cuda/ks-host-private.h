/* Host code is read in steps: tokens with the macros expanded, then what each name refers to, and
 * on demand the values of expressions. No step fails: what is not understood is unknown. Every
 * search is bounded, so the time grows only with the text's length. */
#pragma once

#include "model/program/ks-program.h"

#define KS_HOST_MAX_STEPS 256 /* of a search along one statement */
#define KS_HOST_MAX_ITEMS 64  /* of a list with commas */

/* Tokens, without the one at `end`. */
typedef struct {
  int start, end;
} KsHostSpan;

typedef enum {
  KS_NAME_VARIABLE,
  KS_NAME_TEMPLATE_PARAM,
  KS_NAME_TYPE,
  KS_NAME_FUNCTION,
  KS_NAME_NAMESPACE,
} KsNameKind;

typedef struct KsHostName KsHostName;
struct KsHostName {
  KsNameKind kind;
  int at, end; /* where it is declared, and where its scope ends */
  KsHostName *hidden;
  KsHostSpan type;
  gboolean is_local, is_const;
  gboolean is_unsure; /* its value may come from elsewhere */

  KsHostSpan initial;   /* after =, or with the brackets of b(16, 16); empty if it has none */
  gboolean is_direct;   /* the latter */
  int enumerated;       /* how much an enumerator is above `initial` */
  int assignments[3];   /* the name's token in the one that sets each axis; 0: none, -1: several */
  int last_write;       /* of any kind */
  guint64 by_reference; /* of a function: a bit for each parameter that it can change */
  guint n_needed;       /* of a template function: its parameters with no default */
};

typedef struct {
  const char *text;  /* equal texts are one pointer. ">>" is two tokens */
  const char *macro; /* that begins here, and gave `macro_length` tokens */
  KsHostName *name;
  int macro_length;
  int offset; /* in the code; -1 if a macro gave it */
  int branch; /* tells apart the branches of conditionals that could not be decided */
  int mate;   /* of a bracket, the other one; otherwise its own index */
  int parent; /* the opening bracket around it, or 0 */
  int stop;   /* the next ; at its level, or the end of the next {} or of its parent */
} KsToken;

/* A few ; stand before the first token and from `end` on, so neighbours can be looked at. */
typedef struct {
  char *code;
  GStringChunk *texts;
  KsToken *tokens;
  int end;
  GPtrArray *names;
} KsHostSource;

/* ks-host-macros.c: an array of KsToken. */
GArray *ks_host_expand(const char *source, const char *code, GStringChunk *texts);

/* ks-host-tokens.c */
GArray *ks_host_lex(GStringChunk *texts, const char *code, gsize start, gsize end);
KsHostSource *ks_host_new(const char *source);
void ks_host_free(KsHostSource *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsHostSource, ks_host_free)

static inline gboolean
ks_host_is(const KsHostSource *host, int at, const char *text)
{
  return *host->tokens[at].text == *text && strcmp(host->tokens[at].text, text) == 0;
}

static inline gboolean
ks_host_is_word(const KsHostSource *host, int at)
{
  return g_ascii_isalpha(*host->tokens[at].text) || *host->tokens[at].text == '_';
}

/* `texts` has spaces between them. */
gboolean ks_host_is_any(const KsHostSource *host, int at, const char *texts);
gboolean ks_host_has(const KsHostSource *host, KsHostSpan span, const char *texts);

/* The token after this one, or after the brackets that it opens. */
int ks_host_next(const KsHostSource *host, int at);
KsHostSpan ks_host_inside(const KsHostSource *host, int opening);

/* The > that closes a template's <, or 0. */
int ks_host_close_angle(const KsHostSource *host, int opening);

/* The comma or the ; that ends an expression; otherwise `span.end`. */
int ks_host_find_comma(const KsHostSource *host, KsHostSpan span);
guint ks_host_split(const KsHostSource *host, KsHostSpan span, KsHostSpan items[KS_HOST_MAX_ITEMS]);

/* With a space only between words. */
char *ks_host_join(const KsHostSource *host, KsHostSpan span);

/* Up to where the statement that begins there has surely run; 0 if none begins, or it may not. */
int ks_host_get_reach(const KsHostSource *host, int at);

/* ks-host-names.c: sets the tokens' `name`. */
void ks_host_resolve(KsHostSource *host);

/* ks-host-types.c: 0 if it is no number or vector. */
guint ks_host_measure_type(const KsHostSource *host, KsHostSpan type, gboolean *is_integer);
guint ks_host_measure_type_name(const char *name, gboolean *is_integer);

/* ks-host-launches.c: name<instance><<<grid, block, shared>>>(arguments) */
typedef struct {
  KsHostSpan name, instance, block, shared, arguments;
} KsHostLaunch;

GArray *ks_host_find_launches(const KsHostSource *host);

/* "a::b::", of the namespaces around a token. */
char *ks_host_dup_namespace(const KsHostSource *host, int at);

/* One of a launch's template arguments, before macros were expanded. */
char *ks_host_dup_written(const KsHostSource *host, KsHostSpan item);

/* ks-host-values.c. A launch, as one of a certain kernel. */
typedef struct {
  const KsHostLaunch *launch;
  const KsKernel *kernel;
  GStrv instance;    /* the kernel's template arguments */
  gboolean is_exact; /* the launch has those very ones */
} KsMatch;

gboolean ks_host_evaluate(const KsHostSource *host, KsHostSpan span, gint64 *number);

/* Leaves `block` alone if it is unknown. */
gboolean ks_host_evaluate_block(const KsHostSource *host, const KsMatch *match, gsize block[3]);

/* NULL if it is unknown or none. */
char *ks_host_dup_shared(const KsHostSource *host, const KsMatch *match);

/* ks-host-samplers.c */
GArray *ks_host_find_textures(const KsHostSource *host);
void ks_host_set_samplers(const KsHostSource *host, const GArray *textures, const GArray *matches,
                          KsKernel *kernel);
