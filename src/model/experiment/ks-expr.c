#include "model/experiment/ks-expr.h"

#include <math.h>

#define MAX_DEPTH 64

typedef struct {
  const char *at;
  guint depth;
  guint skipping; /* inside a branch that is not taken, where dividing by zero does no harm */
  KsLookupFunc lookup;
  gpointer data;
  GError **error;
} Parser;

static gboolean parse_expression(Parser *parser, double *value);

static double
round_up(double value, double step)
{
  return ceil(value / step) * step;
}

static const struct {
  const char *name;
  double (*unary)(double);
  double (*binary)(double, double);
} functions[] = {
    {"abs", fabs},       {"ceil", ceil},
    {"cos", cos},        {"exp", exp},
    {"floor", floor},    {"log", log},
    {"log2", log2},      {"round", round},
    {"sin", sin},        {"sqrt", sqrt},
    {"max", NULL, fmax}, {"min", NULL, fmin},
    {"pow", NULL, pow},  {"roundup", NULL, round_up},
};

/* A name comes before any that it starts with. */
static const struct {
  const char *name, *base;
  double factor;
} units[] = {
    {"mm3", "1mm3", 1},    {"mm2", "1mm2", 1},    {"mm", "1mm", 1},    {"ml", "1mm3", 1e3},
    {"um3", "1mm3", 1e-9}, {"um2", "1mm2", 1e-6}, {"um", "1mm", 1e-3},
};

static gboolean
accept(Parser *parser, const char *token)
{
  while (g_ascii_isspace(*parser->at))
    parser->at++;
  if (!g_str_has_prefix(parser->at, token))
    return FALSE;
  parser->at += strlen(token);
  return TRUE;
}

static gboolean
fail_here(Parser *parser)
{
  if (*parser->at == '\0')
    return ks_fail(parser->error, KS_ERROR_PLAN, _("The expression ends too early."));
  if (parser->at[0] == ',' && g_ascii_isdigit(parser->at[1]))
    return ks_fail(parser->error, KS_ERROR_PLAN, _("Write decimals with a point, as in 2.5."));

  g_autofree char *rest = g_utf8_make_valid(parser->at, (gssize)MIN(strlen(parser->at), 24));
  return ks_fail(parser->error, KS_ERROR_PLAN, _("The expression cannot be read from “%s” on."),
                 rest);
}

static gboolean
expect(Parser *parser, const char *token)
{
  return accept(parser, token) || fail_here(parser);
}

static gboolean
parse_call(Parser *parser, const char *name, double *value)
{
  for (gsize i = 0; i < G_N_ELEMENTS(functions); i++) {
    double second = 0;

    if (!g_str_equal(name, functions[i].name))
      continue;
    if (!parse_expression(parser, value) ||
        (functions[i].binary != NULL &&
         !(expect(parser, ",") && parse_expression(parser, &second))))
      return FALSE;
    *value = functions[i].binary != NULL ? functions[i].binary(*value, second)
                                         : functions[i].unary(*value);
    return expect(parser, ")");
  }

  g_autoptr(GString) known = g_string_new(functions[0].name);
  for (gsize i = 1; i < G_N_ELEMENTS(functions); i++)
    g_string_append_printf(known, ", %s", functions[i].name);
  return ks_fail(parser->error, KS_ERROR_PLAN, _("There is no function “%s”. Use one of: %s."),
                 name, known->str);
}

static gboolean
parse_name(Parser *parser, double *value)
{
  const char *start = parser->at;

  while (g_ascii_isalnum(*parser->at) || *parser->at == '_' || *parser->at == '.')
    parser->at++;

  g_autofree char *name = g_strndup(start, parser->at - start);
  if (accept(parser, "("))
    return parse_call(parser, name, value);
  return parser->lookup(name, value, parser->data, parser->error);
}

static gboolean
count_voxels(Parser *parser, gsize unit, double *value)
{
  double voxels = 0;

  if (!parser->lookup(units[unit].base, &voxels, parser->data, parser->error))
    return FALSE;
  *value *= units[unit].factor * voxels;
  /* Files keep a spacing to seven digits, and 2 mm of 0.4 must still be 5. */
  if (fabs(*value - round(*value)) < 1e-6 * *value)
    *value = round(*value);
  return TRUE;
}

static gboolean
parse_number(Parser *parser, double *value)
{
  char *end;

  *value = g_ascii_strtod(parser->at, &end);
  if (end == parser->at)
    return fail_here(parser);
  parser->at = end;
  for (gsize i = 0; i < G_N_ELEMENTS(units); i++) {
    if (accept(parser, units[i].name))
      return count_voxels(parser, i, value);
  }
  /* Values are often pasted from C, with its suffixes. */
  parser->at = end + strspn(end, "fFuUlL");
  return TRUE;
}

static gboolean
parse_operand(Parser *parser, double *value)
{
  gboolean negative = FALSE, parsed;

  for (;;) {
    if (accept(parser, "-") || accept(parser, "−"))
      negative = !negative;
    else if (!accept(parser, "+"))
      break;
  }

  if (accept(parser, "("))
    parsed = parse_expression(parser, value) && expect(parser, ")");
  else if (g_ascii_isalpha(*parser->at) || *parser->at == '_')
    parsed = parse_name(parser, value);
  else
    parsed = parse_number(parser, value);
  if (parsed && negative)
    *value = -*value;
  return parsed;
}

typedef enum {
  OR,
  AND,
  EQUAL,
  UNEQUAL,
  AT_MOST,
  AT_LEAST,
  SHIFT_LEFT,
  SHIFT_RIGHT,
  LESS,
  GREATER,
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  REMAINDER,
  N_OPERATORS
} Operator;

/* C's ranks. A token comes before any that it starts with. */
static const struct {
  const char *token;
  guint rank;
} operators[N_OPERATORS] = {
    [OR] = {"||", 0},         [AND] = {"&&", 1},         [EQUAL] = {"==", 2},
    [UNEQUAL] = {"!=", 2},    [AT_MOST] = {"<=", 3},     [AT_LEAST] = {">=", 3},
    [SHIFT_LEFT] = {"<<", 4}, [SHIFT_RIGHT] = {">>", 4}, [LESS] = {"<", 3},
    [GREATER] = {">", 3},     [ADD] = {"+", 5},          [SUBTRACT] = {"-", 5},
    [MULTIPLY] = {"*", 6},    [DIVIDE] = {"/", 6},       [REMAINDER] = {"%", 6},
};

static double
apply(Operator operation, double left, double right)
{
  switch (operation) {
  case OR:
    return left != 0 || right != 0;
  case AND:
    return left != 0 && right != 0;
  case EQUAL:
    return left == right;
  case UNEQUAL:
    return left != right;
  case AT_MOST:
    return left <= right;
  case AT_LEAST:
    return left >= right;
  case SHIFT_LEFT:
    return left * exp2(right);
  case SHIFT_RIGHT:
    return floor(left / exp2(right));
  case LESS:
    return left < right;
  case GREATER:
    return left > right;
  case ADD:
    return left + right;
  case SUBTRACT:
    return left - right;
  case MULTIPLY:
    return left * right;
  case DIVIDE:
    return left / right;
  default:
    return fmod(left, right);
  }
}

/* Operands joined by operators of `rank` or above. */
static gboolean
parse_operations(Parser *parser, guint rank, double *value)
{
  if (!parse_operand(parser, value))
    return FALSE;

  for (;;) {
    const char *start = parser->at;
    Operator operation = 0;
    double right = 0;

    while (operation < N_OPERATORS && !accept(parser, operators[operation].token))
      operation++;
    if (operation == N_OPERATORS || operators[operation].rank < rank) {
      parser->at = start;
      return TRUE;
    }

    gboolean settled = (operation == OR && *value != 0) || (operation == AND && *value == 0);
    parser->skipping += settled;
    if (!parse_operations(parser, operators[operation].rank + 1, &right))
      return FALSE;
    parser->skipping -= settled;
    if ((operation == DIVIDE || operation == REMAINDER) && right == 0 && parser->skipping == 0)
      return ks_fail(parser->error, KS_ERROR_PLAN, _("The expression divides by zero."));
    *value = apply(operation, *value, right);
  }
}

static gboolean
parse_branch(Parser *parser, gboolean taken, double *value)
{
  double ignored = 0;

  parser->skipping += !taken;
  gboolean parsed = parse_expression(parser, taken ? value : &ignored);
  parser->skipping -= !taken;
  return parsed;
}

static gboolean
parse_expression(Parser *parser, double *value)
{
  if (++parser->depth > MAX_DEPTH)
    return ks_fail(parser->error, KS_ERROR_PLAN, _("The expression has too many brackets."));
  if (!parse_operations(parser, 0, value))
    return FALSE;

  gboolean holds = *value != 0;
  if (accept(parser, "?") && !(parse_branch(parser, holds, value) && expect(parser, ":") &&
                               parse_branch(parser, !holds, value)))
    return FALSE;
  parser->depth--;
  return TRUE;
}

gboolean
ks_expr_is_name(const char *text)
{
  return g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*\\z", text, G_REGEX_RAW, 0);
}

const char *
ks_expr_find_comma(const char *list)
{
  for (int depth = 0; *list != '\0'; list++) {
    depth += (*list == '(') - (*list == ')');
    if (*list == ',' && depth == 0)
      return list;
  }
  return NULL;
}

guint
ks_expr_evaluate(const char *text, double *values, guint capacity, KsLookupFunc lookup,
                 gpointer data, GError **error)
{
  Parser parser = {.at = text, .lookup = lookup, .data = data, .error = error};
  guint count = 0;

  do {
    if (count == capacity && capacity == 1)
      return ks_fail(error, KS_ERROR_PLAN,
                     _("One number is needed here. Write decimals with a point, as in 2.5, and "
                       "products with *."));
    if (count == capacity)
      return ks_fail(error, KS_ERROR_PLAN, _("At most %u numbers can be given here."), capacity);
    if (!parse_expression(&parser, &values[count++]))
      return 0;
  } while (accept(&parser, ",") || accept(&parser, "×") || accept(&parser, "x") ||
           accept(&parser, "X"));

  return *parser.at == '\0' ? count : (guint)fail_here(&parser);
}
