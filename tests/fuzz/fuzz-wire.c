/* Any bytes as what a server sends after its greeting. Every array that gets through is read. */
#include "ipc/remote/ks-wire.h"
#include "ks-fuzz.h"

#define MAX_ARRAY (1 << 20)

/* The linker puts this in place of ks_shared_new(), so that a large claim costs nothing. */
KsShared *make_small(gsize size, GError **error) __asm__("__wrap_ks_shared_new");
KsShared *make_any(gsize size, GError **error) __asm__("__real_ks_shared_new");

KsShared *
make_small(gsize size, GError **error)
{
  return size <= MAX_ARRAY ? make_any(size, error)
                           : ks_fail_null(error, KS_ERROR_MEMORY, "too large");
}

static void
on_message(KsWireMessage *message, gpointer data)
{
  const json_t *described = json_object_get(json_object_get(message->body, "value"), "data");
  g_autoptr(KsArray) array = ks_array_from_json(described, NULL);

  if (array != NULL)
    g_assert_cmpuint(ks_array_summarize(array)->n_nan, <=, array->count);
  ks_wire_message_free(message);
}

static void
on_end(const GError *cause, gpointer ended)
{
  g_async_queue_push(ended, ended);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
  static const KsWireHandlers handlers = {on_message, NULL, on_end};
  g_autoptr(GInputStream) input =
      g_memory_input_stream_new_from_data(KS_GREETING, (gssize)strlen(KS_GREETING), NULL);
  g_autoptr(GOutputStream) output = g_memory_output_stream_new_resizable();
  g_autoptr(GAsyncQueue) ended = g_async_queue_new();

  g_memory_input_stream_add_data(G_MEMORY_INPUT_STREAM(input), bytes, (gssize)size, NULL);

  KsWire *wire = ks_wire_new(input, output, KS_SIDE_CLIENT, &handlers, ended);
  g_async_queue_pop(ended);
  ks_wire_free(wire);
  return 0;
}
