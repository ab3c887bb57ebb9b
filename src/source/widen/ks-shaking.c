/* For ks-rounding.h: the results that OpenCL lets a device round otherwise are moved by a few last
 * digits. Sums and products alone are the same everywhere, but a product may be fused with a sum.
 */
#include "source/widen/ks-widen-private.h"

#define INEXACT                                                                                    \
  "acos* asin* atan* cbrt cos* erf* exp* hypot lgamma log log2 log10 log1p mad pow* rootn rsqrt "  \
  "sin sinh sinpi "                                                                                \
  "sqrt tan* tgamma degrees radians mix smoothstep dot cross length distance normalize"
#define COARSE "native_* half_* fast_*"

/* In units of the last place. */
#define FINE_JOLT 8
#define COARSE_JOLT 1024

static const char *
shake(KsWidener *self, const char *text, gboolean is_coarse)
{
  return TEXT("shake(%s, %d * jolt(tile.s3, %u))", text,
              is_coarse || self->is_relaxed ? COARSE_JOLT : FINE_JOLT, ++self->n_shaken);
}

const char *
ks_widener_shake_product(KsWidener *self, const char *product)
{
  return self->shakes ? shake(self, product, FALSE) : product;
}

static gboolean
is_added(KsValue *value)
{
  for (gpointer use = ks_llvm.GetFirstUse(value); use != NULL; use = ks_llvm.GetNextUse(use)) {
    KsOpcode opcode = ks_ir_opcode(ks_llvm.GetUser(use));

    if (opcode == KS_IR_FADD || opcode == KS_IR_FSUB)
      return TRUE;
  }
  return FALSE;
}

void
ks_widener_shake_result(KsWidener *self)
{
  KsValue *value = self->instruction;
  KsOpcode opcode = ks_ir_opcode(value);
  KsBuiltin builtin = opcode == KS_IR_CALL ? ks_builtin_of(value) : (KsBuiltin){0};

  if (!self->shakes || !(opcode == KS_IR_FDIV || (opcode == KS_IR_FMUL && is_added(value)) ||
                         ks_builtin_is(&builtin, INEXACT " " COARSE)))
    return;
  for (guint part = 0; part < ks_ir_count_parts(value); part++) {
    const char *name = ks_widener_name(self, value, part);

    ks_listing_assign(self->listing, name, shake(self, name, ks_builtin_is(&builtin, COARSE)));
  }
}
