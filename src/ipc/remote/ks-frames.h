/* What two computers say to each other, defined once for both. A frame is a kind, a channel and a
 * length, each 32 bits with the low byte first, and then that many bytes. A channel is one worker.
 */
#pragma once

#include "base/ks-json.h"

/* Raise it with any change to the frames, or to what a worker's requests and replies hold. */
#define KS_PROTOCOL 1

/* The server's first words. A login script may print others before them. */
#define KS_GREETING "\nkernelscope-server\n"

#define KS_PING_SECONDS 3
#define KS_SILENCE_SECONDS 12

typedef enum {
  KS_FRAME_HELLO, /* its number, "protocol" and "version" hold for every release */
  KS_FRAME_CALL,
  KS_FRAME_EVENT,
  KS_FRAME_REPLY,
  KS_FRAME_CLOSE, /* the server answers with the same, once it has no more to say there */

  /* The wire's own. Those that give an array come before the message that has it. */
  KS_FRAME_PING,
  KS_FRAME_ARRAY, /* a new one, whose pieces follow */
  KS_FRAME_PIECE,
  KS_FRAME_PACKED_PIECE,
  KS_FRAME_SAME_ARRAY, /* one that both sides hold */
  KS_FRAME_FORGET,     /* likewise answered with the same */
  KS_N_FRAME_KINDS,
} KsFrameKind;

#define KS_PIECE_BYTES ((gsize)512 << 10)

typedef enum {
  KS_SIDE_CLIENT = 1 << 0,
  KS_SIDE_SERVER = 1 << 1,
} KsSide;

/* Whether `sender` may send a frame of that kind and length. */
gboolean ks_frame_is_allowed(guint32 kind, gsize length, KsSide sender);

#define ks_frame_is_binary(kind) ((kind) == KS_FRAME_PIECE || (kind) == KS_FRAME_PACKED_PIECE)

/* The object in any other frame; NULL unless it has that kind's fields, each of its type. */
json_t *ks_frame_parse(KsFrameKind kind, const char *bytes, gsize length);
