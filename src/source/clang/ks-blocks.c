#include "source/clang/ks-blocks.h"

static void
block_free(gpointer data)
{
  KsBlock *block = data;

  g_ptr_array_unref(block->successors);
  g_ptr_array_unref(block->predecessors);
  g_ptr_array_unref(block->children);
  g_free(block);
}

/* Depth first, so that `blocks` ends up with each block before all that it leads on to. */
static KsBlock *
visit(KsBasicBlock *code, GHashTable *seen, GPtrArray *blocks)
{
  KsBlock *block = g_hash_table_lookup(seen, code);
  KsValue *branch = ks_llvm.GetBasicBlockTerminator(code);

  if (block != NULL)
    return block;

  block = g_new(KsBlock, 1);
  *block = (KsBlock){.code = code,
                     .successors = g_ptr_array_new(),
                     .predecessors = g_ptr_array_new(),
                     .children = g_ptr_array_new()};
  g_hash_table_insert(seen, code, block);
  for (guint i = ks_llvm.GetNumSuccessors(branch); i-- > 0;) {
    KsBlock *next = visit(ks_llvm.GetSuccessor(branch, i), seen, blocks);

    if (!g_ptr_array_find(block->successors, next, NULL))
      g_ptr_array_insert(block->successors, 0, next);
  }
  block->condition = block->successors->len == 2 ? ks_llvm.GetCondition(branch) : NULL;
  g_ptr_array_insert(blocks, 0, block);
  return block;
}

static void
number(GPtrArray *blocks)
{
  for (guint i = 0; i < blocks->len; i++)
    ((KsBlock *)blocks->pdata[i])->index = i;
}

static gboolean
link_back(GPtrArray *blocks)
{
  ks_foreach (KsBlock, block, blocks) {
    ks_foreach (KsBlock, next, block->successors) {
      if (next->index > block->index)
        g_ptr_array_add(next->predecessors, block);
      else if (next->latch == NULL)
        next->latch = block;
      else
        return FALSE;
    }
  }
  return TRUE;
}

/* Walks back from the latch. Outer loops come first, so an inner one has the last word. */
static gboolean
claim(KsBlock *header, KsBlock *block)
{
  if (block->loop == header)
    return TRUE;
  if (block->index < header->index)
    return FALSE;

  block->loop = header;
  ks_foreach (KsBlock, earlier, block->predecessors) {
    if (!claim(header, earlier))
      return FALSE;
  }
  return block->latch == NULL || claim(header, block->latch);
}

static gboolean
find_loops(GPtrArray *blocks)
{
  ks_foreach (KsBlock, header, blocks) {
    if (header->latch == NULL)
      continue;
    header->outer = header->loop;
    header->loop = header;
    if (!claim(header, header->latch))
      return FALSE;
  }
  ks_foreach (KsBlock, header, blocks) {
    if (header->latch != NULL && header->latch->loop != header)
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_in(const KsBlock *block, const KsBlock *header)
{
  const KsBlock *loop = block->loop;

  while (loop != NULL && loop != header)
    loop = loop->outer;
  return loop != NULL;
}

static KsBlock *
find_common_parent(KsBlock *a, KsBlock *b)
{
  while (a != b) {
    if (a->index > b->index)
      a = a->parent;
    else
      b = b->parent;
  }
  return a;
}

static void
find_parent(KsBlock *block)
{
  KsBlock *parent = NULL;

  ks_foreach (KsBlock, earlier, block->predecessors)
    parent = parent != NULL ? find_common_parent(parent, earlier) : earlier;
  if (parent == NULL)
    return;
  for (KsBlock *loop = parent->loop; loop != NULL && !is_in(block, loop); loop = loop->outer)
    parent = loop;
  block->parent = parent;
}

static void
put_in_order(KsBlock *block, GPtrArray *ordered)
{
  g_ptr_array_add(ordered, block);
  ks_foreach (KsBlock, child, block->children)
    put_in_order(child, ordered);
}

static void
make_tree(GPtrArray *blocks)
{
  ks_foreach (KsBlock, block, blocks)
    find_parent(block);
  /* A header's children inside its loop come before those that follow it. */
  for (int follows = FALSE; follows <= TRUE; follows++) {
    ks_foreach (KsBlock, block, blocks) {
      if (block->parent != NULL &&
          follows == (block->parent->latch != NULL && !is_in(block, block->parent)))
        g_ptr_array_add(block->parent->children, block);
    }
  }
}

static gboolean
is_sure(GPtrArray *blocks, const KsBlock *block)
{
  for (guint i = block->parent->index; i < block->index; i++) {
    const KsBlock *between = blocks->pdata[i];

    if (between->successors->len == 0)
      return FALSE;
    ks_foreach (KsBlock, next, between->successors) {
      if (next->index < block->parent->index || next->index > block->index)
        return FALSE;
    }
  }
  return TRUE;
}

GPtrArray *
ks_blocks_new(KsValue *kernel)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(block_free);
  KsBlock *entry = visit(ks_llvm.GetFirstBasicBlock(kernel), seen, found);

  number(found);
  if (!link_back(found) || !find_loops(found))
    return NULL;
  make_tree(found);

  GPtrArray *blocks = g_ptr_array_new_with_free_func(block_free);
  put_in_order(entry, blocks);
  g_ptr_array_set_free_func(found, NULL);
  number(blocks);
  ks_foreach (KsBlock, block, blocks)
    block->is_sure = block->parent == NULL || is_sure(blocks, block);
  return blocks;
}

guint
ks_block_count_loops(const KsBlock *block)
{
  guint count = 0;

  for (const KsBlock *loop = block->loop; loop != NULL; loop = loop->outer)
    count++;
  return count;
}
