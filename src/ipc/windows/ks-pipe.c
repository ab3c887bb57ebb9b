#include "ipc/windows/ks-pipe.h"

#define CAPACITY (64 * 1024)

struct _KsPipe {
  GInputStream parent_instance;
  HANDLE handle;
  OVERLAPPED reading;
  void *buffer;
  DWORD room;
};

G_DEFINE_FINAL_TYPE(KsPipe, ks_pipe, G_TYPE_INPUT_STREAM)

static void finish_read(GTask *task);

static void
start_read(GTask *task)
{
  KsPipe *self = g_task_get_source_object(task);

  if (ReadFile(self->handle, self->buffer, self->room, NULL, &self->reading) ||
      GetLastError() == ERROR_IO_PENDING)
    ks_win32_await(task, self->reading.hEvent, finish_read);
  else
    g_task_return_int(task, 0);
}

static void
finish_read(GTask *task)
{
  KsPipe *self = g_task_get_source_object(task);
  gboolean cancelled = g_cancellable_is_cancelled(g_task_get_cancellable(task));
  DWORD size = 0;

  if (cancelled)
    CancelIoEx(self->handle, &self->reading);

  /* Neither an empty write nor the end of the thread that began the read is the pipe's end. */
  gboolean is_open = GetOverlappedResult(self->handle, &self->reading, &size, TRUE) ||
                     GetLastError() == ERROR_OPERATION_ABORTED;
  if (is_open && size == 0 && !cancelled)
    start_read(task);
  else
    g_task_return_int(task, size);
}

static void
ks_pipe_read_async(GInputStream *stream, void *buffer, gsize count, int priority,
                   GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data)
{
  g_autoptr(GTask) task = g_task_new(stream, cancellable, callback, data);

  KS_PIPE(stream)->buffer = buffer;
  KS_PIPE(stream)->room = (DWORD)MIN(count, CAPACITY);
  start_read(task);
}

static gssize
ks_pipe_read(GInputStream *stream, void *buffer, gsize count, GCancellable *cancellable,
             GError **error)
{
  KsPipe *self = KS_PIPE(stream);
  DWORD size = 0;

  while (size == 0 &&
         (ReadFile(self->handle, buffer, (DWORD)MIN(count, CAPACITY), NULL, &self->reading) ||
          GetLastError() == ERROR_IO_PENDING) &&
         GetOverlappedResult(self->handle, &self->reading, &size, TRUE))
    continue;
  return size;
}

static void
ks_pipe_finalize(GObject *object)
{
  CloseHandle(KS_PIPE(object)->handle);
  CloseHandle(KS_PIPE(object)->reading.hEvent);
  G_OBJECT_CLASS(ks_pipe_parent_class)->finalize(object);
}

static void
ks_pipe_class_init(KsPipeClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = ks_pipe_finalize;
  G_INPUT_STREAM_CLASS(klass)->read_fn = ks_pipe_read;
  G_INPUT_STREAM_CLASS(klass)->read_async = ks_pipe_read_async;
}

static void
ks_pipe_init(KsPipe *self)
{
  self->reading.hEvent = CreateEventW(NULL, TRUE, FALSE, NULL);
}

GInputStream *
ks_pipe_new(HANDLE *far_end, GError **error)
{
  g_autoptr(KsPipe) self = g_object_new(KS_TYPE_PIPE, NULL);
  g_autofree char *uuid = g_uuid_string_random();
  g_autofree char *name = g_strconcat("\\\\.\\pipe\\kernelscope-", uuid, NULL);
  g_autofree wchar_t *wide = ks_win32_widen(name);
  SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};

  /* Only a named pipe can be overlapped. It has one instance, which is taken at once. */
  self->handle = CreateNamedPipeW(
      wide, PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, 0, CAPACITY, 0, NULL);
  if (self->handle == INVALID_HANDLE_VALUE)
    return ks_win32_fail(error, KS_ERROR_FAILED);

  HANDLE writer = CreateFileW(wide, GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, &inherited,
                              OPEN_EXISTING, 0, NULL);
  if (writer == INVALID_HANDLE_VALUE)
    return ks_win32_fail(error, KS_ERROR_FAILED);
  *far_end = writer;
  return G_INPUT_STREAM(g_steal_pointer(&self));
}
