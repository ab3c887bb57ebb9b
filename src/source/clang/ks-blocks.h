/* A kernel's basic blocks in an order that can be run straight through: each after all that lead
 * to it, each loop in one piece, and what a block dominates right behind it. */
#pragma once

#include "source/clang/ks-ir.h"

typedef struct KsBlock KsBlock;

struct KsBlock {
  KsBasicBlock *code;
  guint index;
  GPtrArray *successors;   /* KsBlock: none, one, or the true and then the false one */
  GPtrArray *predecessors; /* KsBlock, but for a loop's way back */
  KsValue *condition;      /* NULL unless there are two successors */

  KsBlock *loop;  /* the header of the innermost loop that it is in, which may be itself; or NULL */
  KsBlock *outer; /* of a header: the header of the loop around its own */
  KsBlock *latch; /* of a header: its loop's last block, from which it goes round */

  /* Its nearest dominator; if that is in a loop which it has left, that loop's header. */
  KsBlock *parent;
  GPtrArray *children; /* KsBlock, in order */
  gboolean is_sure;    /* whoever runs its parent comes here */

  /* Set by the analysis of the lanes. */
  gboolean is_join; /* lanes of one vector can come here by different ways, or in different turns */
  gboolean diverges; /* of a header: lanes can leave its loop in different turns */
};

/* A list of KsBlock; NULL if a loop has no single way in and round. */
GPtrArray *ks_blocks_new(KsValue *kernel);

/* `loop` is a header. */
#define ks_loop_contains(loop, block)                                                              \
  ((block)->index >= (loop)->index && (block)->index <= (loop)->latch->index)
guint ks_block_count_loops(const KsBlock *block);
