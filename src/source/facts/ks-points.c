/* A point operation: each work-item touches only the element of its own ids, in every buffer. */
#include "source/facts/ks-facts-private.h"

/* An access's index in elements, if it stays within the one that the ids lead to. */
static KsSum
find_element(const KsAccess *access)
{
  KsSum moving = ks_sum_get_moving(&access->index), rest = ks_sum_get_stride(&access->index, NULL);
  gint64 pace = 0, offset;

  ks_sum_foreach(term, &moving)
  {
    if (term->variable->kind != KS_SYMBOL_GLOBAL_ID || term->number < 0)
      return (KsSum){0};
    if (term->sizes[0] == NULL)
      pace = pace > 0 ? MIN(pace, term->number) : term->number;
  }
  if (!ks_sum_is_number(&rest, &offset) || offset < 0 || offset >= pace)
    return (KsSum){0};

  KsSum unit = ks_sum_of_number(pace);
  return ks_sum_divide(&moving, &unit);
}

void
ks_reader_find_pointwise(KsKernelReader *self)
{
  KsSum common = {0};

  ks_foreach (KsAccess, access, self->accesses) {
    const KsParam *param = ks_reader_find_param(self, access->root);

    if (param == NULL || param->kind == KS_PARAM_VALUE)
      continue;

    KsSum element = find_element(access);
    if (param->kind != KS_PARAM_BUFFER || !element.is_known ||
        (common.is_known && !ks_sums_are_equal(&common, &element)))
      return;
    common = element;
  }
  self->kernel->is_pointwise =
      common.is_known && !self->kernel->uses_groups && !self->kernel->uses_atomics;
}
