#include "ipc/remote/ks-frames.h"

#define SHORT 4096
#define LONG (64 << 20)
#define BOTH (KS_SIDE_CLIENT | KS_SIDE_SERVER)

/* Each field is a name and a letter: text, integer, real, boolean, object or array. A capital is a
 * field that may be missing. */
static const struct {
  KsSide senders;
  gsize longest;
  const char *fields[12];
} kinds[KS_N_FRAME_KINDS] = {
    [KS_FRAME_HELLO] = {KS_SIDE_SERVER,
                        SHORT,
                        {"protocol i", "version t", "memory I", "has_slurm B", "node T",
                         "seconds_left R"}},
    [KS_FRAME_CALL] = {KS_SIDE_CLIENT, LONG, {"op t", "args O", "timeout r", "environment a"}},
    [KS_FRAME_EVENT] = {KS_SIDE_SERVER, LONG, {"event o"}},
    [KS_FRAME_REPLY] = {KS_SIDE_SERVER,
                        LONG,
                        {"value O", "code I", "message T", "ending i", "output t", "dropped i",
                         "seconds r"}},
    [KS_FRAME_CLOSE] = {BOTH, SHORT},
    [KS_FRAME_PING] = {BOTH, SHORT},
    [KS_FRAME_ARRAY] = {BOTH, SHORT, {"id t", "bytes i"}},
    [KS_FRAME_PIECE] = {BOTH, KS_PIECE_BYTES},
    [KS_FRAME_PACKED_PIECE] = {BOTH, KS_PIECE_BYTES},
    [KS_FRAME_SAME_ARRAY] = {BOTH, SHORT, {"id t"}},
    [KS_FRAME_FORGET] = {BOTH, SHORT, {"id t"}},
};

gboolean
ks_frame_is_allowed(guint32 kind, gsize length, KsSide sender)
{
  return kind < KS_N_FRAME_KINDS && (kinds[kind].senders & sender) && length <= kinds[kind].longest;
}

static gboolean
has_field(const json_t *body, const char *field)
{
  gsize length = strlen(field);
  g_autofree char *name = g_strndup(field, length - 2);
  const json_t *value = json_object_get(body, name);

  if (value == NULL)
    return g_ascii_isupper(field[length - 1]);
  switch (g_ascii_tolower(field[length - 1])) {
  case 't':
    return json_is_string(value);
  case 'i':
    return json_is_integer(value) && json_integer_value(value) >= 0;
  case 'r':
    return json_is_real(value) && json_real_value(value) >= 0;
  case 'b':
    return json_is_boolean(value);
  case 'a':
    return json_is_array(value);
  default:
    return json_is_object(value);
  }
}

json_t *
ks_frame_parse(KsFrameKind kind, const char *bytes, gsize length)
{
  g_autoptr(json_t) body = json_loadb(bytes, length, 0, NULL);

  for (const char *const *field = kinds[kind].fields; *field != NULL; field++) {
    if (!has_field(body, *field))
      return NULL;
  }
  return json_is_object(body) ? g_steal_pointer(&body) : NULL;
}
