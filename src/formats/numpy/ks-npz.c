/* NumPy's .npz: a ZIP archive of .npy files, stored or deflated. */
#include "formats/ks-release.h"
#include "formats/numpy/ks-npy.h"

#include <zlib.h>

#define MAX_MEMBERS 10000
#define MAX_DESCRIBED 100
#define IN_ZIP64 G_MAXUINT32

/* The sizes of the records' fixed parts. */
#define END_SIZE 22
#define LOCATOR_SIZE 20
#define ENTRY_SIZE 46
#define LOCAL_SIZE 30

#define ZIP64_FIELD 1
#define METHOD_STORED 0
#define METHOD_DEFLATED 8
#define FLAG_ENCRYPTED 1

typedef struct {
  char *name;
  guint flags, method;
  guint32 checksum;
  guint64 size, length, offset; /* unpacked; packed; of the packed bytes */
} Member;

static void
member_free(gpointer member)
{
  g_free(((Member *)member)->name);
  g_free(member);
}

/* A little-endian number; 0 past the end of the file. */
static guint64
number_at(const KsDataSource *source, guint64 offset, gsize size)
{
  guint64 value = 0;

  if (offset <= source->size && size <= source->size - offset)
    memcpy(&value, source->bytes + offset, size);
  return GUINT64_FROM_LE(value);
}

static gboolean
has_record(const KsDataSource *source, guint64 offset, const char *signature, gsize size)
{
  return offset <= source->size && size <= source->size - offset &&
         memcmp(source->bytes + offset, signature, 4) == 0;
}

static gboolean
recognize(const KsDataSource *source)
{
  return has_record(source, 0, "PK\3\4", LOCAL_SIZE) &&
         ks_data_source_has_bytes(source, LOCAL_SIZE + number_at(source, 26, 2) - 4, ".npy", 4);
}

static gboolean
find_directory(const KsDataSource *source, guint64 *offset, guint64 *n_entries)
{
  /* A comment may follow the end record. */
  for (gsize back = END_SIZE; back <= MIN(source->size, END_SIZE + G_MAXUINT16); back++) {
    gsize end = source->size - back;

    if (!has_record(source, end, "PK\5\6", END_SIZE))
      continue;

    gboolean zip64 = has_record(source, end - LOCATOR_SIZE, "PK\6\7", LOCATOR_SIZE);
    guint64 end64 = number_at(source, end - LOCATOR_SIZE + 8, 8);
    *n_entries = zip64 ? number_at(source, end64 + 32, 8) : number_at(source, end + 10, 2);
    *offset = zip64 ? number_at(source, end64 + 48, 8) : number_at(source, end + 16, 4);
    return TRUE;
  }
  return FALSE;
}

/* Numbers too large for the entry follow it, in this order. */
static void
widen(const KsDataSource *source, guint64 at, guint64 end, Member *member)
{
  guint64 *numbers[] = {&member->size, &member->length, &member->offset};

  while (at < end && number_at(source, at, 2) != ZIP64_FIELD)
    at += 4 + number_at(source, at + 2, 2);
  at += 4;
  for (gsize i = 0; i < G_N_ELEMENTS(numbers) && at < end; i++) {
    if (*numbers[i] == IN_ZIP64) {
      *numbers[i] = number_at(source, at, 8);
      at += 8;
    }
  }
}

/* Adds the entry at `*at` if it is an array, and moves on to the next. */
static gboolean
read_entry(const KsDataSource *source, guint64 *at, GPtrArray *members)
{
  guint64 entry = *at, name_length = number_at(source, entry + 28, 2);
  guint64 extra = entry + ENTRY_SIZE + name_length, end = extra + number_at(source, entry + 30, 2);
  Member member = {.flags = number_at(source, entry + 8, 2),
                   .method = number_at(source, entry + 10, 2),
                   .checksum = number_at(source, entry + 16, 4),
                   .length = number_at(source, entry + 20, 4),
                   .size = number_at(source, entry + 24, 4),
                   .offset = number_at(source, entry + 42, 4)};

  if (!has_record(source, entry, "PK\1\2", ENTRY_SIZE + name_length))
    return FALSE;
  *at = end + number_at(source, entry + 32, 2);
  widen(source, extra, end, &member);
  if (!has_record(source, member.offset, "PK\3\4", LOCAL_SIZE))
    return FALSE;
  member.offset += LOCAL_SIZE + number_at(source, member.offset + 26, 2) +
                   number_at(source, member.offset + 28, 2);
  if (member.offset > source->size || member.length > source->size - member.offset)
    return FALSE;

  if (name_length > 4 && ks_data_source_has_bytes(source, extra - 4, ".npy", 4)) {
    member.name = g_utf8_make_valid((const char *)source->bytes + entry + ENTRY_SIZE,
                                    (gssize)name_length - 4);
    g_ptr_array_add(members, g_memdup2(&member, sizeof member));
  }
  return TRUE;
}

static gboolean
fail_damaged(GError **error)
{
  return ks_fail(error, KS_ERROR_FILE,
                 _("The archive is damaged or cut off. Copy it again, or save it with "
                   "numpy.savez()."));
}

static gboolean
list_members(const KsDataSource *source, GPtrArray *members, GError **error)
{
  guint64 at, n_entries;

  if (!find_directory(source, &at, &n_entries))
    return fail_damaged(error);
  if (n_entries > MAX_MEMBERS)
    return ks_fail(error, KS_ERROR_FILE,
                   _("The archive claims more arrays than the limit of %d. Save the one you need "
                     "with numpy.save()."),
                   MAX_MEMBERS);
  for (guint64 i = 0; i < n_entries; i++) {
    if (!read_entry(source, &at, members))
      return fail_damaged(error);
  }
  return members->len > 0 ||
         ks_fail(error, KS_ERROR_FILE, _("The archive holds no arrays. Choose another file."));
}

static KsStream *
open_member(KsDataSource *source, const Member *member)
{
  if (member->method == METHOD_STORED)
    return ks_stream_new(source, member->offset, member->length);
  return ks_stream_new_deflated(source, member->offset, member->length, member->size,
                                member->checksum);
}

static void
offer_members(KsDataSource *source, GPtrArray *members)
{
  g_autofree const char **names = g_new0(const char *, members->len + 1);
  g_auto(GStrv) labels = g_new0(char *, members->len + 1);

  for (guint i = 0; i < members->len; i++) {
    const Member *member = members->pdata[i];
    g_autoptr(KsStream) stream = open_member(source, member);
    g_autofree char *content = i < MAX_DESCRIBED ? ks_npy_describe(stream) : NULL;

    names[i] = member->name;
    labels[i] = content != NULL ? g_strdup_printf("%s (%s)", member->name, content)
                                : g_strdup(member->name);
  }
  ks_data_source_offer(source, "array", names, (const char *const *)labels, FALSE);
}

static const Member *
choose_member(KsDataSource *source, GPtrArray *members, GError **error)
{
  const char *wanted = ks_data_source_get_option(source, "array");

  if (members->len > 1 || wanted != NULL)
    offer_members(source, members);
  ks_foreach (Member, member, members) {
    if (wanted != NULL ? g_str_equal(member->name, wanted) : members->len == 1)
      return member;
  }
  if (wanted != NULL)
    return ks_fail_null(error, KS_ERROR_USAGE, _("It has no array “%s”. Choose one that it has."),
                        wanted);
  return ks_fail_null(error, KS_ERROR_USAGE, _("It holds %u arrays. Choose one as “array”."),
                      members->len);
}

static guint32
find_checksum(const KsDataSource *source, const Member *member)
{
  guint32 checksum = 0;

  for (gsize done = 0; done < member->length; done += KS_SHARED_PIECE) {
    gsize size = MIN(KS_SHARED_PIECE, member->length - done);

    checksum = crc32_z(checksum, source->bytes + member->offset + done, size);
    ks_data_source_release(source, member->offset + done, size);
  }
  return checksum;
}

static KsArray *
read_npz(KsDataSource *source, GError **error)
{
  g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(member_free);
  const Member *member =
      list_members(source, members, error) ? choose_member(source, members, error) : NULL;

  if (member == NULL)
    return NULL;
  if ((member->flags & FLAG_ENCRYPTED) != 0 ||
      (member->method != METHOD_STORED && member->method != METHOD_DEFLATED))
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("The archive is encrypted, or packed in a way that NumPy does not use. "
                          "Unpack it and choose the .npy file."));

  g_autoptr(KsStream) stream = open_member(source, member);
  g_autoptr(KsArray) array = ks_npy_read(source, stream, error);
  if (array != NULL && member->method == METHOD_STORED &&
      find_checksum(source, member) != member->checksum) {
    fail_damaged(error);
    return NULL;
  }
  return g_steal_pointer(&array);
}

const KsFormat ks_format_npz = {
    .key = "npz",
    .extensions = ".npz",
    .options = "array",
    .recognize = recognize,
    .read = read_npz,
};
