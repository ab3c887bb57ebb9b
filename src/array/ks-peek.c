#include "array/ks-peek.h"

json_t *
ks_peek_to_json(const KsPeek *peek)
{
  return json_pack("{sI sI sI sI}", "offset", (json_int_t)peek->offset, "run",
                   (json_int_t)peek->run, "stride", (json_int_t)peek->stride, "count",
                   (json_int_t)peek->count);
}

gboolean
ks_peek_from_json(const json_t *object, gsize total, KsPeek *peek)
{
  *peek = (KsPeek){total, ks_json_get_int(object, "offset"), ks_json_get_int(object, "run"),
                   ks_json_get_int(object, "stride"), ks_json_get_int(object, "count")};
  return peek->run > 0 && peek->run <= peek->stride && peek->count > 0 && peek->run <= total &&
         peek->offset <= total - peek->run &&
         peek->count - 1 <= (total - peek->run - peek->offset) / peek->stride;
}

KsArray *
ks_peek_gather(const KsPeek *peek, const KsArray *whole, GError **error)
{
  KsArray *part = ks_array_new(KS_UINT8, &(KsShape){1, {peek->run * peek->count}}, error);

  for (gsize i = 0; part != NULL && i < peek->count; i++)
    memcpy((char *)part->data + i * peek->run,
           (const char *)whole->data + peek->offset + i * peek->stride, peek->run);
  return part;
}

KsArray *
ks_peek_patch(const KsPeek *peek, const KsArray *earlier, const KsArray *gathered, GError **error)
{
  if (ks_array_bytes(gathered) != peek->run * peek->count)
    return ks_fail_null(error, KS_ERROR_FAILED, _("The helper process sent a damaged array."));

  KsArray *whole = ks_array_new(KS_UINT8, &(KsShape){1, {peek->total}}, error);
  if (whole == NULL)
    return NULL;
  ks_array_fill(whole, ks_array_copy_piece, earlier->data);
  for (gsize i = 0; i < peek->count; i++)
    memcpy((char *)whole->data + peek->offset + i * peek->stride,
           (const char *)gathered->data + i * peek->run, peek->run);
  return whole;
}
