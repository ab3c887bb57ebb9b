#include "source/facts/ks-kernel-facts.h"

#include "source/cuda/ks-cuda-clang.h"
#include "source/cuda/ks-cuda-types.h"
#include "source/facts/ks-facts-private.h"

#include <glib/gstdio.h>

static void
symbol_free(gpointer data)
{
  g_free(((KsSymbol *)data)->name);
  g_free(data);
}

static void
read_kernel(const KsIr *ir, KsValue *function, KsKernel *kernel)
{
  g_autoptr(GPtrArray) blocks = ks_blocks_new(function),
                       symbols = g_ptr_array_new_with_free_func(symbol_free),
                       accesses = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) sums = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        flows = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        guards =
                            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  KsKernelReader self = {ir, function, kernel, blocks, symbols, sums, guards, accesses, flows};

  if (blocks == NULL || ks_llvm.CountParams(function) != kernel->params->len)
    return;
  kernel->has_facts = TRUE;
  memcpy(kernel->tile, kernel->required_local, sizeof kernel->tile);
  ks_reader_follow_indices(&self);
  ks_reader_follow_flow(&self);
  ks_reader_find_uses(&self);
  ks_reader_find_idle_fields(&self);
  ks_reader_find_margins(&self);
  ks_reader_find_sides(&self);
  ks_reader_find_work(&self);
  ks_reader_find_pointwise(&self);
}

static json_t *
read_cuda(KsProgram *program, const char *options)
{
  g_autoptr(GError) cause = NULL;
  guint line = 0;
  KsIr ir;
  gboolean is_read =
      ks_cuda_read_ir(&ir, program->device_source, options, program->kernels, NULL, &line, &cause);

  for (guint i = 0; is_read && i < program->kernels->len; i++) {
    g_autofree char *name = ks_cuda_name_entry(i);
    KsValue *function = ks_ir_find_kernel(&ir, name);

    if (function != NULL)
      read_kernel(&ir, function, program->kernels->pdata[i]);
    ks_cuda_drop_idle_samplers(program->kernels->pdata[i]);
  }
  return json_pack("{so so*}", "program", ks_program_to_json(program), "obstacle",
                   cause != NULL ? ks_json_text(cause->message) : NULL);
}

json_t *
ks_op_read_kernels(const json_t *args, GError **error)
{
  g_autoptr(KsProgram) program = ks_program_from_json(json_object_get(args, "program"));
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  g_autofree char *folder = ks_json_dup_path(args, "folder");
  g_autoptr(GError) cause = NULL;
  guint line = 0, n_read = 0, index;
  KsIr ir;

  if (program->language == KS_LANGUAGE_CUDA)
    return read_cuda(program, ks_json_get_text(args, "options"));
  ks_foreach (KsKernel, kernel, program->kernels)
    g_ptr_array_add(names, kernel->name);
  if (*folder != '\0')
    g_chdir(folder);
  if (!ks_ir_read(&ir, ks_json_get_text(args, "source"), ks_json_get_text(args, "options"),
                  (const char *const *)names->pdata, &line, &cause))
    return json_pack("{so}", "obstacle", ks_json_text(cause->message));

  for (KsValue *function = ks_llvm.GetFirstFunction(ir.module); function != NULL;
       function = ks_llvm.GetNextFunction(function)) {
    KsKernel *kernel = (KsKernel *)ks_program_find_kernel(program, ks_ir_get_name(function));

    if (kernel == NULL || ks_llvm.IsDeclaration(function) ||
        !g_ptr_array_find(program->kernels, kernel, &index))
      continue;
    read_kernel(&ir, function, kernel);
    g_ptr_array_insert(program->kernels, (int)n_read++,
                       g_ptr_array_steal_index(program->kernels, index));
  }
  return json_pack("{so}", "program", ks_program_to_json(program));
}
