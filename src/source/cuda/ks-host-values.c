/* The values of host code's integer expressions: numbers, or formulas of a launch's block and
 * arguments. */
#include "source/cuda/ks-host-arithmetic.h"
#include "source/cuda/ks-host-private.h"

#define MAX_DEPTH 48
#define MAX_OPERANDS 400

typedef struct {
  const KsHostSource *host;
  const KsMatch *match;    /* or NULL */
  GStringChunk *formulas;  /* NULL while only numbers are wanted */
  gconstpointer owners[3]; /* of the block's axes */
  guint turn;              /* which of several axes with one owner is next */
  guint depth, n_operands;
} Reader;

static const KsHostTerm unknown;

/* By rank. */
static const char *const operators[KS_OPERAND_RANK] = {"||",    "&&",        "|",  "^",   "&",
                                                       "== !=", "< > <= >=", "<<", "+ -", "* / %"};

static KsHostTerm evaluate(Reader *reader, KsHostSpan span);
static KsHostTerm evaluate_axis(Reader *reader, KsHostSpan span, int axis);
static KsHostTerm read_operand(Reader *reader, KsHostSpan *rest);

/* What the kernel's name gives for a template parameter that the launch hands on; or NULL. */
static const char *
find_binding(const Reader *reader, const KsHostName *name)
{
  KsHostSpan items[KS_HOST_MAX_ITEMS];

  if (reader->match == NULL || name == NULL || name->kind != KS_NAME_TEMPLATE_PARAM)
    return NULL;

  guint count = ks_host_split(reader->host, reader->match->launch->instance, items);
  for (guint i = 0; i < count && reader->match->instance[i] != NULL; i++) {
    if (items[i].end == items[i].start + 1 && reader->host->tokens[items[i].start].name == name)
      return reader->match->instance[i];
  }
  return NULL;
}

/* The kernel's number that the launch passes that very variable for; or NULL. */
static const KsParam *
find_param(const Reader *reader, const KsHostName *name)
{
  KsHostSpan items[KS_HOST_MAX_ITEMS];
  guint count = ks_host_split(reader->host, reader->match->launch->arguments, items);

  for (guint i = 0; i < count; i++) {
    if (items[i].end != items[i].start + 1 || reader->host->tokens[items[i].start].name != name)
      continue;
    ks_foreach (KsParam, param, reader->match->kernel->params) {
      if (param->kind == KS_PARAM_VALUE && *param->slot.symbol == '\0' && param->slot.index == i)
        return param;
    }
  }
  return NULL;
}

/* Where the block is b(TILE, TILE), TILE * TILE is local.x * local.y. */
static KsHostTerm
claim(Reader *reader, KsHostTerm value, gconstpointer owner)
{
  value.owner = value.owner != NULL ? value.owner : owner;
  for (guint i = 0; reader->formulas != NULL && value.owner != NULL && i < 3; i++) {
    guint axis = (reader->turn + i) % 3;

    if (reader->owners[axis] == value.owner) {
      reader->turn = axis + 1;
      return ks_term_from_formula(reader->formulas, g_strdup_printf("local.%c", 'x' + axis),
                                  KS_OPERAND_RANK);
    }
  }
  return value;
}

static KsHostTerm
construct(Reader *reader, int opening, int axis)
{
  KsHostSpan items[KS_HOST_MAX_ITEMS];
  guint count = ks_host_split(reader->host, ks_host_inside(reader->host, opening), items);

  if (count == 0 || count > 3)
    return unknown;
  if (count == 1)
    return evaluate_axis(reader, items[0], axis);
  return axis < (int)count ? evaluate(reader, items[axis]) : ks_term_from_number(1);
}

static gboolean
has_axes(const KsHostSource *host, const KsHostName *name)
{
  return name != NULL && name->kind == KS_NAME_VARIABLE &&
         ks_host_has(host, name->type, "dim3 uint3 auto");
}

static gboolean
is_integer(const KsHostSource *host, KsHostSpan type)
{
  gboolean result;

  return ks_host_measure_type(host, type, &result) > 0 && result;
}

/* From the only place that sets it. */
static KsHostTerm
follow_variable(Reader *reader, const KsHostName *name, int use, int axis)
{
  const KsHostSource *host = reader->host;
  gboolean has_initial = name->initial.start < name->initial.end;
  int at = name->assignments[axis];

  if (name->is_unsure || at < 0 || (at > 0 && has_initial))
    return unknown;
  if (name->type.start == 0) {
    KsHostTerm base = has_initial ? evaluate(reader, name->initial) : ks_term_from_number(0);

    return ks_term_combine(reader->formulas, base, "+", 0, ks_term_from_number(name->enumerated));
  }
  if (has_initial)
    return evaluate_axis(reader, name->initial, axis);
  if (at == 0)
    return name->last_write > 0 && ks_host_has(host, name->type, "dim3") ? ks_term_from_number(1)
                                                                         : unknown;
  if (use < at || use > ks_host_get_reach(host, at))
    return unknown;

  gboolean is_whole = ks_host_is(host, at + 1, "=");
  KsHostSpan value = {at + (is_whole ? 2 : 4), ks_host_get_reach(host, at)};
  value.end = ks_host_find_comma(host, value);
  return is_whole ? evaluate_axis(reader, value, axis) : evaluate(reader, value);
}

static KsHostTerm
read_variable(Reader *reader, int at, int axis)
{
  const KsHostSource *host = reader->host;
  const KsHostName *name = host->tokens[at].name;
  const KsHostLaunch *launch = reader->match != NULL ? reader->match->launch : NULL;
  const char *binding = find_binding(reader, name);

  if (name == NULL || name->kind != KS_NAME_VARIABLE)
    return claim(reader, binding != NULL ? ks_term_from_literal(binding) : unknown,
                 host->tokens[at].text);

  /* Whatever its value, it is the same here as at the launch. */
  gboolean is_steady = launch != NULL && (name->last_write < at || at > launch->name.start);
  gboolean is_number = name->type.start == 0 || is_integer(host, name->type);
  if (reader->formulas != NULL && is_steady && launch->block.end == launch->block.start + 1 &&
      host->tokens[launch->block.start].name == name)
    return ks_term_from_formula(reader->formulas, g_strdup_printf("local.%c", 'x' + axis),
                                KS_OPERAND_RANK);

  KsHostTerm value =
      is_number || has_axes(host, name) ? follow_variable(reader, name, at, axis) : unknown;
  value = claim(reader, value, is_steady ? &name->assignments[axis] : NULL);

  const KsParam *param =
      reader->formulas != NULL && is_steady && is_number ? find_param(reader, name) : NULL;
  return param != NULL && !(value.formula != NULL && g_str_has_prefix(value.formula, "local."))
             ? ks_term_from_formula(reader->formulas, g_strdup(param->name), KS_OPERAND_RANK)
             : value;
}

static KsHostTerm
read_call(Reader *reader, KsHostSpan called, int opening)
{
  const KsHostSource *host = reader->host;
  KsHostSpan inside = ks_host_inside(host, opening), items[KS_HOST_MAX_ITEMS];
  gboolean is_whole;

  if (ks_host_is(host, called.start, "sizeof")) {
    const char *binding = find_binding(reader, host->tokens[inside.start].name);
    guint size = binding != NULL && inside.end == inside.start + 1
                     ? ks_host_measure_type_name(binding, &is_whole)
                     : ks_host_measure_type(host, inside, &is_whole);

    return size > 0 ? ks_term_from_number(size) : unknown;
  }
  if (ks_host_is_any(host, called.start, "min max") && ks_host_split(host, inside, items) == 2) {
    KsHostTerm first = evaluate(reader, items[0]);

    return ks_term_combine(reader->formulas, first, host->tokens[called.start].text, -1,
                           evaluate(reader, items[1]));
  }
  if (ks_host_is(host, called.start, "static_cast"))
    called = (KsHostSpan){called.start + 2, called.end - 1};
  return is_integer(host, called) ? evaluate(reader, inside) : unknown;
}

static KsHostTerm
read_word(Reader *reader, KsHostSpan *rest)
{
  const KsHostSource *host = reader->host;
  int at = rest->start;

  while (at + 2 < MIN(rest->end, rest->start + 16) && ks_host_is(host, at + 1, "::"))
    at += 2;
  rest->start = at + 1;
  if (ks_host_is_any(host, at, "static_cast min max") && ks_host_is(host, at + 1, "<"))
    rest->start = MAX(ks_host_close_angle(host, at + 1), at) + 1;
  if (ks_host_is(host, rest->start, "(")) {
    KsHostSpan called = {at, rest->start};

    rest->start = ks_host_next(host, called.end);
    return read_call(reader, called, called.end);
  }
  if (ks_host_is(host, at + 1, ".") && ks_host_is_any(host, at + 2, "x y z") &&
      has_axes(host, host->tokens[at].name)) {
    rest->start = at + 3;
    return read_variable(reader, at, *host->tokens[at + 2].text - 'x');
  }
  return read_variable(reader, at, 0);
}

static KsHostTerm
read_plain_operand(Reader *reader, KsHostSpan *rest)
{
  const KsHostSource *host = reader->host;
  int at = rest->start;

  if (ks_host_is_word(host, at) && !ks_host_is_any(host, at, "true false"))
    return read_word(reader, rest);
  rest->start = ks_host_next(host, at);
  if (ks_host_is(host, at, "("))
    return is_integer(host, ks_host_inside(host, at)) ? read_operand(reader, rest)
                                                      : evaluate(reader, ks_host_inside(host, at));
  if (!ks_host_is_any(host, at, "+ - ! ~"))
    return ks_term_from_literal(host->tokens[at].text);

  KsHostTerm value = read_operand(reader, rest);
  char sign = *host->tokens[at].text;
  return !value.is_number ? unknown
         : sign == '!'
             ? ks_term_from_number(value.number == 0)
             : ks_term_from_number(sign == '+' ? value.number : -value.number - (sign == '~'));
}

static gboolean
descend(Reader *reader)
{
  if (reader->depth >= MAX_DEPTH || reader->n_operands++ >= MAX_OPERANDS)
    return FALSE;
  reader->depth++;
  return TRUE;
}

static KsHostTerm
read_operand(Reader *reader, KsHostSpan *rest)
{
  const KsToken *first = &reader->host->tokens[rest->start];
  int macro_end = rest->start + first->macro_length;

  if (rest->start >= rest->end || !descend(reader)) {
    rest->start = rest->end + 1;
    return unknown;
  }

  KsHostTerm value = read_plain_operand(reader, rest);
  reader->depth--;
  return rest->start == macro_end ? claim(reader, value, first->macro) : value;
}

static KsHostTerm
read_operations(Reader *reader, KsHostSpan *rest, int rank)
{
  const KsHostSource *host = reader->host;
  KsHostTerm value = read_operand(reader, rest);

  while (rest->start < rest->end) {
    gboolean shifts = ks_host_is(host, rest->start, ">") && ks_host_is(host, rest->start + 1, ">");
    const char *sign = shifts ? ">>" : host->tokens[rest->start].text;
    int found = rank;

    while (found < KS_OPERAND_RANK &&
           !(shifts ? g_str_equal(operators[found], "<<")
                    : ks_host_is_any(host, rest->start, operators[found])))
      found++;
    if (found == KS_OPERAND_RANK)
      break;
    rest->start += 1 + shifts;
    value = ks_term_combine(reader->formulas, value, sign, found,
                            read_operations(reader, rest, found + 1));
  }
  return value;
}

static KsHostTerm
read_choice(Reader *reader, KsHostSpan *rest)
{
  KsHostTerm value = read_operations(reader, rest, 0);

  if (rest->start >= rest->end || !ks_host_is(reader->host, rest->start, "?"))
    return value;
  rest->start++;

  KsHostTerm yes = read_choice(reader, rest);
  if (rest->start >= rest->end || !ks_host_is(reader->host, rest->start++, ":"))
    return unknown;

  KsHostTerm no = read_choice(reader, rest);
  if (value.is_number)
    return value.number != 0 ? yes : no;
  if (!ks_term_is_known(value) || !ks_term_is_known(yes) || !ks_term_is_known(no))
    return unknown;

  g_autofree char *first = ks_term_format(yes, 0), *second = ks_term_format(no, 0);
  return ks_term_from_formula(reader->formulas,
                              g_strdup_printf("(%s ? %s : %s)", value.formula, first, second),
                              KS_OPERAND_RANK);
}

static KsHostTerm
evaluate(Reader *reader, KsHostSpan span)
{
  KsHostTerm value = read_choice(reader, &span);

  return span.start == span.end ? value : unknown;
}

/* Of a dim3, or of a number that stands for one. */
static KsHostTerm
evaluate_axis(Reader *reader, KsHostSpan span, int axis)
{
  const KsHostSource *host = reader->host;
  int opening = span.start + ks_host_is_any(host, span.start, "dim3 uint3 make_uint3");
  KsHostTerm value;

  if (span.start >= span.end || !descend(reader))
    return unknown;
  if (ks_host_is_any(host, opening, "( {") && host->tokens[opening].mate == span.end - 1) {
    value = claim(reader, construct(reader, opening, axis),
                  axis == 0 && host->tokens[span.start].macro_length == span.end - span.start
                      ? host->tokens[span.start].macro
                      : NULL);
  } else if (span.end == span.start + 1 && has_axes(host, host->tokens[span.start].name)) {
    value = read_variable(reader, span.start, axis);
  } else {
    value = evaluate(reader, span);
    /* What is unknown may have axes of its own. */
    value = axis == 0 ? value : ks_term_is_known(value) ? ks_term_from_number(1) : unknown;
  }
  reader->depth--;
  return value;
}

gboolean
ks_host_evaluate(const KsHostSource *host, KsHostSpan span, gint64 *number)
{
  KsHostTerm value = evaluate(&(Reader){host}, span);

  *number = (gint64)value.number;
  return value.is_number;
}

gboolean
ks_host_evaluate_block(const KsHostSource *host, const KsMatch *match, gsize block[3])
{
  double sides[3];

  for (int axis = 0; axis < 3; axis++) {
    sides[axis] = evaluate_axis(&(Reader){host, match}, match->launch->block, axis).number;
    if (sides[axis] < 1)
      return FALSE;
  }
  if (sides[0] * sides[1] * sides[2] > 1024)
    return FALSE;
  for (int axis = 0; axis < 3; axis++)
    block[axis] = (gsize)sides[axis];
  return TRUE;
}

char *
ks_host_dup_shared(const KsHostSource *host, const KsMatch *match)
{
  g_autoptr(GStringChunk) formulas = g_string_chunk_new(256);
  Reader reader = {host, match, formulas};

  for (int axis = 0; axis < 3; axis++)
    reader.owners[axis] = evaluate_axis(&(Reader){host, match}, match->launch->block, axis).owner;

  KsHostTerm value = evaluate(&reader, match->launch->shared);
  return value.formula != NULL || value.number > 0 ? ks_term_format(value, 0) : NULL;
}
