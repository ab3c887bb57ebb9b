/* The device nodes that drivers need. Each is really opened: modes and groups mislead. */
#include "machine/system/linux/ks-linux.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *
name_error(int code)
{
  return code == EACCES                    ? "denied"
         : code == EPERM                   ? "blocked"
         : code == ENODEV || code == ENXIO ? "no-device"
                                           : "other";
}

static void
describe_group(json_t *node, gid_t id)
{
  const struct group *group = getgrgid(id);

  json_object_update_new(node, json_pack("{sI sb}", "group", (json_int_t)id, "in_group",
                                         getegid() == id || group_member(id)));
  if (group == NULL)
    return;
  json_object_update_new(
      node, json_pack("{so sb}", "group_name", ks_json_text(group->gr_name), "joined",
                      g_strv_contains((const char *const *)group->gr_mem, g_get_user_name())));
}

static void
describe_node(json_t *node, const char *path)
{
  g_autofree char *full = ks_linux_path(path);
  struct stat status;

  if (stat(full, &status) != 0) {
    if (errno == ENOENT)
      json_object_set_new(node, "exists", json_false());
    return;
  }

  int descriptor = open(full, O_RDWR | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    json_object_set_new(node, "error", json_string(name_error(errno)));
  else
    close(descriptor);
  json_object_update_new(node, json_pack("{sb sb so}", "exists", TRUE, "opens", descriptor >= 0,
                                         "mode", json_sprintf("%04o", status.st_mode & 0777)));
  describe_group(node, status.st_gid);
}

/* `nodes` is keyed by path. `card` is a folder named after the card's address, or NULL. */
static void
add_node(json_t *nodes, const char *path, const char *card)
{
  if (json_object_get(nodes, path) != NULL)
    return;

  json_t *node = json_pack("{so}", "path", ks_json_text(path));
  if (card != NULL) {
    g_autofree char *address = g_path_get_basename(card);

    json_object_set_new(node, "address", ks_json_text(address));
  }
  describe_node(node, path);
  json_object_set_new(nodes, path, node);
}

static void
add_nvidia_cards(json_t *nodes)
{
  g_auto(GStrv) cards = ks_linux_glob("/proc/driver/nvidia/gpus/*");

  for (char **card = cards; *card != NULL; card++) {
    g_autofree char *text = ks_linux_read(*card, "information");
    const char *line = text != NULL ? strstr(text, "Device Minor:") : NULL;

    if (line != NULL) {
      guint minor = g_ascii_strtoull(strchr(line, ':') + 1, NULL, 10);
      g_autofree char *path = g_strdup_printf("/dev/nvidia%u", minor);

      add_node(nodes, path, *card);
    }
  }
}

/* Adds a node in `folder` for each name that `pattern` matches. */
static void
add_matches(json_t *nodes, const char *pattern, const char *folder)
{
  g_auto(GStrv) matches = ks_linux_glob(pattern);

  for (char **match = matches; *match != NULL; match++) {
    g_autofree char *path = g_strconcat(folder, strrchr(*match, '/'), NULL);
    const char *drm = g_strrstr(*match, "/drm/");
    g_autofree char *card = drm != NULL ? g_strndup(*match, drm - *match) : NULL;

    add_node(nodes, path, card);
  }
}

json_t *
ks_system_read_nodes(void)
{
  static const char *const shared[] = {"/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/kfd", "/dev/dxg"};
  g_autoptr(json_t) nodes = json_object();
  json_t *list = json_array(), *node;
  const char *path;

  for (gsize i = 0; i < G_N_ELEMENTS(shared); i++)
    add_node(nodes, shared[i], NULL);
  add_nvidia_cards(nodes);
  add_matches(nodes, "/dev/nvidia[0-9]*", "/dev");
  add_matches(nodes, "/sys/bus/pci/devices/*/drm/renderD*", "/dev/dri");
  add_matches(nodes, "/dev/dri/renderD*", "/dev/dri");
  json_object_foreach (nodes, path, node)
    json_array_append(list, node);
  return list;
}
