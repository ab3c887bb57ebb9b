/* Opens any bytes as a snapshot, diagnoses that machine, and says all that the window would. */
#include "ks-fuzz.h"
#include "machine/facts/ks-snapshot.h"
#include "machine/tree/ks-tree.h"

#define INPUT "fuzz-input" KS_SNAPSHOT_SUFFIX

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
  g_autoptr(GError) error = NULL;

  g_assert_true(g_file_set_contents_full(INPUT, (const char *)bytes, (gssize)size,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));

  g_autoptr(json_t) facts = ks_snapshot_open(INPUT, &error);
  g_assert_true((facts == NULL) == (error != NULL));
  if (facts == NULL)
    return 0;

  g_autoptr(KsNode) tree = ks_tree_build(facts);
  g_autoptr(json_t) document = ks_node_to_json(tree);
  g_autoptr(json_t) anonymous = ks_snapshot_anonymize(facts);
  g_autofree char *report = ks_tree_to_markdown(tree);

  g_assert_true(document != NULL && anonymous != NULL && g_utf8_validate(report, -1, NULL));
  return 0;
}
