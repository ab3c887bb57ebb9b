#include "array/ks-peek.h"
#include "present/slices/ks-view.h"

static KsArray *
make_array(const KsShape *shape, guint16 first)
{
  KsArray *array = ks_array_new(KS_UINT16, shape, NULL);

  for (gsize i = 0; i < array->count; i++)
    ((guint16 *)array->data)[i] = first + i;
  return array;
}

static void
test_a_draft_is_new_in_just_the_plane_in_view(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  for (int round = 0; round < 200; round++) {
    KsShape shape = {g_rand_int_range(random, 3, 5)};
    for (guint axis = 0; axis < shape.n_axes; axis++)
      shape.size[axis] = g_rand_int_range(random, 2, 7);

    g_autoptr(KsArray) old = make_array(&shape, 0), new = make_array(&shape, 10000);
    KsView view = ks_view_of(new);
    int fixed = g_rand_int_range(random, 0, 3);
    view.plane = (KsPlane){{(fixed + 1) % 3, (fixed + 2) % 3}};
    ks_grid_locate(&view.grid, g_rand_int_range(random, 0, (int)new->count), view.at);

    KsPeek wanted = ks_view_locate_slice(&view, new), peek;
    g_autoptr(json_t) sent = ks_peek_to_json(&wanted);
    g_assert_true(ks_peek_from_json(sent, wanted.total, &peek));
    g_assert_false(ks_peek_from_json(sent, peek.offset + (peek.count - 1) * peek.stride, &wanted));

    g_autoptr(KsArray) plane = ks_peek_gather(&peek, new, NULL);
    g_autoptr(KsArray) draft = ks_peek_patch(&peek, old, plane, NULL);
    for (gsize i = 0, at[KS_GRID_AXES]; i < new->count; i++) {
      ks_grid_locate(&view.grid, i, at);
      g_assert_cmpint(((guint16 *)draft->data)[i], ==,
                      i + (at[fixed] == view.at[fixed] && at[3] == view.at[3] ? 10000 : 0));
    }
  }
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  ks_init();
  g_test_add_func("/peek/a-draft-is-new-in-just-the-plane-in-view",
                  test_a_draft_is_new_in_just_the_plane_in_view);
  return g_test_run();
}
