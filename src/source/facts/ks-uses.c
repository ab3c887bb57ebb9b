/* Which arguments a kernel reads, writes or leaves alone, and what it asks about its work. */
#include "source/facts/ks-facts-private.h"

#define ATOMICS "atomic_* atom_*"
#define COPIES "llvm.memcpy.* llvm.memmove.* async_work_group_*"
#define NO_ACCESS "llvm.lifetime.* prefetch printf get_*"
#define DEEPEST_PIXEL 24

static void
add_access(KsKernelReader *self, KsAccess access)
{
  access.index = ks_reader_simplify(self, &access.index, access.block);
  g_ptr_array_add(self->accesses, g_memdup2(&access, sizeof access));
}

static void
mark(KsParam *param, gboolean loads, gboolean stores)
{
  if (param == NULL)
    return;
  param->is_loaded |= loads;
  param->is_stored |= stores;
}

/* Whether one element can be come back to: in a later turn of a loop, or by another work-item. */
static gboolean
is_revisited(const KsSum *index, const KsBlock *block)
{
  gboolean is_scattered = FALSE;

  for (const KsBlock *loop = block->loop; loop != NULL; loop = loop->outer) {
    gboolean moves_on = FALSE;

    ks_sum_foreach(term, index) moves_on |= term->variable != NULL && term->variable->loop == loop;
    if (!moves_on)
      return TRUE;
  }
  ks_sum_foreach(term, index) is_scattered |= term->variable != NULL && term->variable->is_loose;
  return is_scattered || ks_sum_is_fixed(index);
}

static void
note_access(KsKernelReader *self, const KsBlock *block, KsValue *pointer, gboolean loads,
            gboolean stores, gboolean is_one_element)
{
  g_autoptr(GPtrArray) roots = ks_reader_list_roots(pointer);

  for (guint i = 0; i < roots->len; i++) {
    KsSum index = roots->len == 1 && is_one_element ? ks_reader_get_sum(self, pointer) : (KsSum){0};

    KsParam *param = ks_reader_find_param(self, roots->pdata[i]);

    /* Where it could be either, a const is taken at its word. */
    mark(param, loads, stores && !(loads && param != NULL && param->read_only));
    if (param != NULL) {
      param->reads_first |= loads && !stores && !is_one_element && !param->is_stored;
      param->accumulates |= stores && is_revisited(&index, block);
      param->is_resampled |= loads && ks_reader_is_scaled(self, pointer);
    }
    if (roots->pdata[i] != NULL && ks_ir_opcode(roots->pdata[i]) != KS_IR_ALLOCA)
      add_access(self, (KsAccess){roots->pdata[i], block, index, .is_store = stores});
  }
}

/* One part of a vector that was put together from its parts; otherwise NULL. */
static KsValue *
find_part(KsValue *vector, guint part)
{
  if (ks_ir_kind_of(vector) != KS_IR_VECTOR_TYPE)
    return part == 0 ? vector : NULL;
  for (; ks_ir_opcode(vector) == KS_IR_INSERT_ELEMENT; vector = ks_ir_operand(vector, 0)) {
    KsValue *index = ks_ir_operand(vector, 2);

    if (ks_llvm.IsAConstantInt(index) && ks_llvm.ConstIntGetZExtValue(index) == part)
      return ks_ir_operand(vector, 1);
  }
  return NULL;
}

/* The whole number in (float)x + 0.5f. */
static KsSum
read_coordinate(KsKernelReader *self, KsValue *value)
{
  KsOpcode opcode = value != NULL ? ks_ir_opcode(value) : KS_IR_NONE;

  if (opcode == KS_IR_SI_TO_FP || opcode == KS_IR_UI_TO_FP ||
      ((opcode == KS_IR_FADD || opcode == KS_IR_FSUB) &&
       !ks_reader_has_id(self, ks_ir_operand(value, 1))))
    return read_coordinate(self, ks_ir_operand(value, 0));
  return value != NULL ? ks_reader_get_sum(self, value) : (KsSum){0};
}

/* Whether it is worked out from the same channel of a pixel that was read. */
static gboolean
follows_channel(KsValue *value, guint channel, GHashTable *seen, guint depth)
{
  if (!ks_llvm.IsAInstruction(value) || depth == DEEPEST_PIXEL || !g_hash_table_add(seen, value))
    return FALSE;
  if (ks_ir_opcode(value) == KS_IR_EXTRACT_ELEMENT &&
      ks_llvm.IsAConstantInt(ks_ir_operand(value, 1)))
    return ks_llvm.ConstIntGetZExtValue(ks_ir_operand(value, 1)) == channel;
  for (int i = 0; i < ks_llvm.GetNumOperands(value); i++) {
    if (follows_channel(ks_ir_operand(value, i), channel, seen, depth + 1))
      return TRUE;
  }
  return FALSE;
}

/* As a gradient's two parts or a colour map do, even from a grey picture. */
static gboolean
makes_channels(KsValue *pixel)
{
  for (guint channel = 1; channel < 3; channel++) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    KsValue *part = find_part(pixel, channel);

    if (part != NULL && ks_llvm.IsAInstruction(part) && part != find_part(pixel, 0) &&
        !follows_channel(part, channel, seen, 0))
      return TRUE;
  }
  return FALSE;
}

static void
note_pixel_type(KsParam *image, const char *function)
{
  KsDtype dtype = g_str_has_suffix(function, "ui")  ? KS_UINT32
                  : g_str_has_suffix(function, "i") ? KS_INT32
                                                    : KS_FLOAT32;

  if (!image->is_loaded && !image->is_stored)
    g_ptr_array_set_size(image->fields, 0);
  ks_foreach (KsField, field, image->fields) {
    if (field->dtype == dtype)
      return;
  }
  ks_param_add_field(image, "", dtype, 1, 0);
}

static void
note_image(KsKernelReader *self, const KsBlock *block, KsValue *call, const KsBuiltin *builtin)
{
  g_autoptr(GPtrArray) roots = ks_reader_list_roots(ks_ir_operand(call, 0));
  gboolean stores = ks_builtin_is(builtin, "write_*");
  guint last = ks_llvm.GetNumArgOperands(call) - 1;
  KsValue *place = ks_ir_operand(call, stores ? 1 : last);
  KsParam *sampler = ks_reader_find_param(self, ks_ir_operand(call, 1));

  if (sampler != NULL && sampler->kind == KS_PARAM_SAMPLER)
    sampler->coordinates |= ks_reader_find_coordinates(self, place);
  for (guint i = 0; i < roots->len; i++) {
    KsParam *image = ks_reader_find_param(self, roots->pdata[i]);

    if (image == NULL || image->kind != KS_PARAM_IMAGE)
      continue;
    if (image->language == KS_LANGUAGE_OPENCL)
      note_pixel_type(image, builtin->name);
    mark(image, !stores, stores);
    image->is_resampled |= !stores && ks_reader_is_scaled(self, place);
    image->makes_channels |= stores && makes_channels(ks_ir_operand(call, last));
    for (guint axis = 0; axis < image->image_axes; axis++) {
      KsSum index = read_coordinate(self, find_part(place, axis));

      add_access(self, (KsAccess){roots->pdata[i], block, index, axis, stores,
                                  ks_reader_is_stretched(self, place)});
    }
  }
}

static void
note_query(KsKernelReader *self, KsValue *call, const KsBuiltin *builtin)
{
  KsKernel *kernel = self->kernel;

  kernel->uses_groups |= ks_builtin_uses_groups(builtin) ||
                         ks_builtin_is(builtin, "work_group_* sub_group_* get_local_linear_id");
  kernel->uses_warps |= ks_builtin_is(builtin, "sub_group_shuffle sub_group_ballot");
  kernel->uses_atomics |= ks_builtin_is(builtin, ATOMICS);
  kernel->uses_global_size |= ks_builtin_is(builtin, "get_global_size get_global_linear_id");
  kernel->uses_ids |=
      ks_builtin_is(builtin, "get_global_* get_local_* get_group_id get_sub_group_*");
  if (ks_builtin_is(builtin, "get_global_id get_local_id get_group_id") &&
      ks_llvm.IsAConstantInt(ks_ir_operand(call, 0)))
    kernel->n_axes =
        MAX(kernel->n_axes, MIN(ks_llvm.ConstIntGetZExtValue(ks_ir_operand(call, 0)), 2) + 1);
}

/* A loop around a compare-and-swap looks at the old value, and is an accumulator all the same. */
static void
note_atomic(KsKernelReader *self, KsValue *pointer)
{
  g_autoptr(GPtrArray) roots = ks_reader_list_roots(pointer);

  for (guint i = 0; i < roots->len; i++) {
    KsParam *param = ks_reader_find_param(self, roots->pdata[i]);

    if (param != NULL)
      param->reads_first = FALSE;
  }
}

static void
note_call(KsKernelReader *self, const KsBlock *block, KsValue *call)
{
  KsBuiltin builtin = ks_builtin_of(call);
  gboolean is_atomic = ks_builtin_is(&builtin, ATOMICS);

  note_query(self, call, &builtin);
  if (is_atomic && ks_llvm.GetNumArgOperands(call) > 0 && ks_ir_is_pointer(ks_ir_operand(call, 0)))
    note_atomic(self, ks_ir_operand(call, 0));
  if (ks_builtin_is(&builtin, "read_image* write_image*")) {
    note_image(self, block, call, &builtin);
    return;
  }
  for (guint i = 0; !ks_builtin_is(&builtin, NO_ACCESS) && i < ks_llvm.GetNumArgOperands(call);
       i++) {
    gboolean loads =
        ks_builtin_is(&builtin, "vload*") || (ks_builtin_is(&builtin, COPIES) && i == 1);

    if (ks_ir_is_pointer(ks_ir_operand(call, i)))
      note_access(self, block, ks_ir_operand(call, i), loads, !loads, is_atomic);
  }
}

/* out[i] += x makes sense on zeros, and out[i] *= x does not. */
static gboolean
only_adds(KsValue *user, int operand)
{
  KsOpcode opcode = ks_ir_opcode(user);
  KsBuiltin builtin = opcode == KS_IR_CALL ? ks_builtin_of(user) : (KsBuiltin){0};

  return (opcode >= KS_IR_ADD && opcode <= KS_IR_FSUB) || opcode == KS_IR_OR ||
         opcode == KS_IR_PHI || (ks_builtin_is(&builtin, "llvm.fmuladd.* mad fma") && operand == 2);
}

static gboolean
only_unpacks(KsValue *value)
{
  KsOpcode opcode = ks_ir_opcode(value);

  return opcode == KS_IR_ZEXT || opcode == KS_IR_SEXT || opcode == KS_IR_FP_EXT ||
         opcode == KS_IR_EXTRACT_ELEMENT;
}

/* out[i].x = 1 loads the other lanes, only to put them back. */
static gboolean
only_keeps(KsValue *user, int index)
{
  KsValue *operand = ks_ir_operand(user, index);

  return ks_ir_opcode(user) == KS_IR_INSERT_ELEMENT &&
         (index == 0 || (ks_ir_opcode(operand) == KS_IR_EXTRACT_ELEMENT &&
                         ks_ir_operand(operand, 1) == ks_ir_operand(user, 2)));
}

static void
note_operand(KsKernelReader *self, const KsBlock *block, KsValue *user, int index)
{
  KsValue *operand = ks_ir_operand(user, index);
  KsParam *param = ks_reader_find_param(self, operand);
  gboolean is_one_lane = ks_ir_opcode(user) == KS_IR_EXTRACT_ELEMENT && index == 0 &&
                         ks_llvm.IsAConstantInt(ks_ir_operand(user, 1));

  if (param != NULL)
    param->used_lanes |=
        is_one_lane ? 1U << ks_llvm.ConstIntGetZExtValue(ks_ir_operand(user, 1)) % 16 : G_MAXUINT16;
  while (only_unpacks(operand))
    operand = ks_ir_operand(operand, 0);
  if (ks_ir_opcode(operand) != KS_IR_LOAD || only_unpacks(user) || only_keeps(user, index))
    return;

  g_autoptr(GPtrArray) roots = ks_reader_list_roots(ks_ir_operand(operand, 0));
  for (guint i = 0; i < roots->len; i++) {
    if ((param = ks_reader_find_param(self, roots->pdata[i])) == NULL)
      continue;
    param->reads_first |= !param->is_stored;
    param->needs_contents |= !only_adds(user, index);
    /* A sum that a loop keeps in a register starts from it. */
    param->accumulates |= ks_ir_opcode(user) == KS_IR_PHI && block->latch != NULL;
  }
}

static void
note_comparison(KsKernelReader *self, KsValue *comparison)
{
  KsSum a = ks_reader_get_sum(self, ks_ir_operand(comparison, 0)),
        b = ks_reader_get_sum(self, ks_ir_operand(comparison, 1));
  KsSum difference = ks_sum_add(&a, &b, -1), fixed = ks_sum_get_stride(&difference, NULL);
  g_autofree char *sizes = ks_sum_to_text(&fixed), *earlier = NULL;

  ks_sum_foreach(term, &difference)
  {
    if (earlier == NULL && term->variable != NULL && term->variable->axis >= 0 &&
        strstr(self->kernel->compared, sizes) == NULL) {
      earlier = self->kernel->compared;
      self->kernel->compared = g_strconcat(earlier, *earlier != '\0' ? ", " : "", sizes, NULL);
    }
  }
}

static void
note_instruction(KsKernelReader *self, const KsBlock *block, KsValue *value)
{
  KsOpcode opcode = ks_ir_opcode(value);

  for (int i = 0; i < ks_llvm.GetNumOperands(value); i++)
    note_operand(self, block, value, i);
  if (opcode == KS_IR_LOAD || opcode == KS_IR_STORE)
    note_access(self, block, ks_ir_operand(value, opcode == KS_IR_STORE), opcode == KS_IR_LOAD,
                opcode == KS_IR_STORE, TRUE);
  if (opcode == KS_IR_CALL)
    note_call(self, block, value);
  if (opcode == KS_IR_ICMP)
    note_comparison(self, value);

  /* Anything may become of a pointer that is put away or taken for a number. */
  if ((opcode == KS_IR_STORE || opcode == KS_IR_PTR_TO_INT || opcode == KS_IR_INSERT_VALUE ||
       opcode == KS_IR_COMPARE_EXCHANGE || opcode == KS_IR_ATOMIC_UPDATE) &&
      ks_ir_is_pointer(ks_ir_operand(value, opcode == KS_IR_INSERT_VALUE)))
    note_access(self, block, ks_ir_operand(value, opcode == KS_IR_INSERT_VALUE), TRUE, TRUE, FALSE);
}

void
ks_reader_find_uses(KsKernelReader *self)
{
  ks_foreach (KsBlock, block, self->blocks) {
    ks_ir_foreach (value, block->code)
      note_instruction(self, block, value);
  }
  for (guint i = 0; i < self->kernel->params->len; i++) {
    KsParam *param = self->kernel->params->pdata[i];

    param->is_coefficient = param->kind == KS_PARAM_VALUE && param->used_lanes != 0 &&
                            !ks_reader_is_place(self, ks_llvm.GetParam(self->function, i));
  }
}
