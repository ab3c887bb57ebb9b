/* A source as Clang sees it: each wanted kernel is one function, with its helpers inlined, its
 * variables in registers, two-way branches only, and loops in one form. It lasts as long as the
 * process, which is a worker that loads no driver. */
#pragma once

#include "source/clang/ks-llvm.h"

typedef struct {
  gpointer context, module, layout;
} KsIr;

/* `kernels` are the names of those that are wanted. Errors are clauses, without a full stop; one
 * about the source sets `line`. */
gboolean ks_ir_read(KsIr *ir, const char *source, const char *options, const char *const *kernels,
                    guint *line, GError **error);

/* NULL if there is none. */
KsValue *ks_ir_find_kernel(const KsIr *ir, const char *name);

/* What the source says of a parameter: `what` is "kernel_arg_base_type" or the like. */
char *ks_ir_dup_param_text(const KsIr *ir, KsValue *kernel, guint index, const char *what);

/* The type of a struct that is passed by value, or NULL. */
KsType *ks_ir_get_struct_param(KsValue *kernel, guint index);

/* Of an instruction or a constant expression. */
KsOpcode ks_ir_opcode(KsValue *value);

/* Of a constant that is an array, a struct or a vector; NULL if it is zero or undefined. */
KsValue *ks_ir_get_element(KsValue *constant, guint index);

typedef struct {
  KsValue *index; /* NULL for a fixed part */
  gint64 bytes;   /* for each step of the index, or in all */
} KsOffsetTerm;

/* What a getelementptr adds to its pointer: a list of KsOffsetTerm. */
GArray *ks_ir_list_terms(const KsIr *ir, KsValue *gep);

/* Whether it only moves or casts the pointer that is its first operand. */
gboolean ks_ir_passes_pointer_on(KsValue *value);

const char *ks_ir_get_name(KsValue *value);

#define ks_ir_operand(value, index) ks_llvm.GetOperand(value, index)
#define ks_ir_kind_of(value) ks_llvm.GetTypeKind(ks_llvm.TypeOf(value))
#define ks_ir_is_pointer(value) (ks_ir_kind_of(value) == KS_IR_POINTER_TYPE)
#define ks_ir_size_of(ir, type) ((gsize)ks_llvm.ABISizeOfType((ir)->layout, type))

/* A vector's length and the type of its numbers; 1 and the type itself for anything else. */
guint ks_ir_count_parts(KsValue *value);
KsType *ks_ir_get_part_type(KsValue *value);

#define ks_ir_foreach(name, block)                                                                 \
  for (KsValue *name = ks_llvm.GetFirstInstruction(block); name != NULL;                           \
       name = ks_llvm.GetNextInstruction(name))
