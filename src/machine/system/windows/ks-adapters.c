/* The graphics and compute cards, from the configuration manager. Instance IDs may hold a serial
 * number, so they stay out of the facts. */
#include "machine/system/windows/ks-windows.h"

/* After this, the headers below define their keys as well as declaring them. */
#include <initguid.h>

#include <cfgmgr32.h>
#include <devguid.h>
#include <devpkey.h>
#include <setupapi.h>

#define CLASS_DISPLAY 0x03
#define CLASS_ACCELERATOR 0x12
#define CLASS_KEYS "HKEY_LOCAL_MACHINE\\SYSTEM\\CurrentControlSet\\Control\\Class\\"

/* Where current drivers keep their OpenCL part, as a child of the card. */
static const GUID software_components = {
    0x5c4c3332, 0x344d, 0x483c, {0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0x9c, 0xc8}};

typedef struct {
  HDEVINFO set;
  SP_DEVINFO_DATA data;
} Device;

static gboolean
get_device(HDEVINFO set, DWORD index, Device *device)
{
  *device = (Device){set, {.cbSize = sizeof device->data}};
  return SetupDiEnumDeviceInfo(set, index, &device->data);
}

/* Leaves `value` alone unless the property has just that size. */
static gboolean
read_property(Device *device, const DEVPROPKEY *key, gpointer value, DWORD size)
{
  DEVPROPTYPE type = DEVPROP_TYPE_EMPTY;
  DWORD needed = 0;

  SetupDiGetDevicePropertyW(device->set, &device->data, key, &type, NULL, 0, &needed, 0);
  return needed == size &&
         SetupDiGetDevicePropertyW(device->set, &device->data, key, &type, value, size, NULL, 0);
}

/* A list comes as lines. */
static char *
dup_property(Device *device, const DEVPROPKEY *key)
{
  DEVPROPTYPE type = DEVPROP_TYPE_EMPTY;
  DWORD size = 0;

  SetupDiGetDevicePropertyW(device->set, &device->data, key, &type, NULL, 0, &size, 0);

  g_autofree wchar_t *text = g_malloc0(size + 2 * sizeof *text);
  if (!SetupDiGetDevicePropertyW(device->set, &device->data, key, &type, (BYTE *)text, size, NULL,
                                 0) ||
      (type & DEVPROP_MASK_TYPE) != DEVPROP_TYPE_STRING)
    return NULL;
  for (gsize i = 0; i < size / sizeof *text; i++) {
    if (text[i] == L'\0' && text[i + 1] != L'\0')
      text[i] = L'\n';
  }
  return ks_windows_narrow(text);
}

/* The four hexadecimal digits after `marker`, as in "PCI\VEN_10DE&DEV_1EB8&CC_0302"; or 0. */
static guint
find_id(const char *ids, const char *marker)
{
  const char *found = strstr(ids, marker);
  g_autofree char *digits = g_strndup(found != NULL ? found + strlen(marker) : "", 4);

  return (guint)g_ascii_strtoull(digits, NULL, 16);
}

static void
read_address(json_t *card, Device *device)
{
  guint32 bus = 0, slot = 0;

  /* Above its eight bits, the bus number has the domain. */
  if (read_property(device, &DEVPKEY_Device_BusNumber, &bus, sizeof bus) &&
      read_property(device, &DEVPKEY_Device_Address, &slot, sizeof slot))
    json_object_set_new(card, "address",
                        ks_json_pci_address(bus >> 8, bus & 0xff, slot >> 16, slot & 0xffff));
}

static void
read_state(json_t *card, Device *device)
{
  guint32 status = 0, problem = 0;

  if (!read_property(device, &DEVPKEY_Device_DevNodeStatus, &status, sizeof status))
    return;
  if ((status & DN_HAS_PROBLEM) != 0)
    read_property(device, &DEVPKEY_Device_ProblemCode, &problem, sizeof problem);
  json_object_update_new(
      card, json_pack("{sI sb}", "problem", (json_int_t)problem, "needs_restart",
                      (status & DN_NEED_RESTART) != 0 || problem == CM_PROB_NEED_RESTART));
}

/* Notes the OpenCL driver and AdapterType that the software key of `device` has. */
static void
read_software_key(json_t *facts, Device *device)
{
  g_autofree char *name = dup_property(device, &DEVPKEY_Device_Driver);
  HKEY key = SetupDiOpenDevRegKey(device->set, &device->data, DICS_FLAG_GLOBAL, 0, DIREG_DRV,
                                  KEY_QUERY_VALUE);

  if (name != NULL)
    ks_windows_take_text(facts, "registry_key", g_strconcat(CLASS_KEYS, name, NULL));
  if (key == INVALID_HANDLE_VALUE)
    return;
  ks_registry_copy_number(key, NULL, L"AdapterType", facts, "adapter_type");
  ks_windows_take_text(facts, "opencl_driver",
                       ks_registry_dup_text(key, NULL, L"OpenCLDriverName"));
  if (json_object_get(facts, "opencl_driver") != NULL)
    json_object_set(facts, "opencl_key", json_object_get(facts, "registry_key"));
  RegCloseKey(key);
}

static void
read_driver(json_t *card, Device *device)
{
  FILETIME stamp;
  SYSTEMTIME date;

  ks_windows_take_text(card, "driver", dup_property(device, &DEVPKEY_Device_Service));
  ks_windows_take_text(card, "driver_version", dup_property(device, &DEVPKEY_Device_DriverVersion));
  if (read_property(device, &DEVPKEY_Device_DriverDate, &stamp, sizeof stamp) &&
      FileTimeToSystemTime(&stamp, &date))
    json_object_set_new(card, "driver_date",
                        json_sprintf("%04d-%02d-%02d", date.wYear, date.wMonth, date.wDay));
  read_software_key(card, device);
}

static void
note_monitor(json_t *card, Device *monitor)
{
  json_object_set_new(card, "has_monitor", json_true());
}

static void
note_component(json_t *card, Device *component)
{
  g_autoptr(json_t) found = json_object();

  read_software_key(found, component);
  json_object_del(found, "adapter_type");
  json_object_del(found, "registry_key");
  json_object_update_missing(card, found);
}

static void
visit_children(json_t *card, Device *parent, const GUID *class, void (*visit)(json_t *, Device *))
{
  wchar_t wide_id[MAX_DEVICE_ID_LEN + 1] = L"";
  HDEVINFO set = SetupDiGetClassDevsW(class, NULL, NULL, DIGCF_PRESENT);
  Device child;

  if (set == INVALID_HANDLE_VALUE)
    return;
  SetupDiGetDeviceInstanceIdW(parent->set, &parent->data, wide_id, G_N_ELEMENTS(wide_id), NULL);

  g_autofree char *id = ks_windows_narrow(wide_id);
  for (DWORD i = 0; id != NULL && get_device(set, i, &child); i++) {
    g_autofree char *above = dup_property(&child, &DEVPKEY_Device_Parent);

    if (above != NULL && g_ascii_strcasecmp(above, id) == 0)
      visit(card, &child);
  }
  SetupDiDestroyDeviceInfoList(set);
}

/* Goes by the PCI class: a card that has no driver has no class in Windows. */
static void
add_if_card(json_t *cards, Device *device)
{
  g_autofree char *hardware = dup_property(device, &DEVPKEY_Device_HardwareIds);
  g_autofree char *compatible = dup_property(device, &DEVPKEY_Device_CompatibleIds);
  g_autofree char *both = g_strconcat(hardware != NULL ? hardware : "", "\n", compatible, NULL);
  g_autofree char *ids = g_ascii_strup(both, -1);
  guint class = find_id(ids, "CC_");

  if (class >> 8 != CLASS_DISPLAY && class >> 8 != CLASS_ACCELERATOR)
    return;

  json_t *card =
      json_pack("{si si si sb}", "class", (int)class, "vendor_id", (int)find_id(ids, "VEN_"),
                "device_id", (int)find_id(ids, "DEV_"), "has_monitor", FALSE);
  read_address(card, device);
  read_state(card, device);
  read_driver(card, device);
  ks_windows_take_text(card, "name", dup_property(device, &DEVPKEY_Device_DeviceDesc));
  visit_children(card, device, &GUID_DEVCLASS_MONITOR, note_monitor);
  visit_children(card, device, &software_components, note_component);
  json_array_append_new(cards, card);
}

json_t *
ks_windows_list_adapters(GError **error)
{
  HDEVINFO set = SetupDiGetClassDevsW(NULL, L"PCI", NULL, DIGCF_ALLCLASSES | DIGCF_PRESENT);
  Device device;

  if (set == INVALID_HANDLE_VALUE)
    return ks_win32_fail(error, KS_ERROR_FAILED);

  json_t *cards = json_array();
  for (DWORD i = 0; get_device(set, i, &device); i++)
    add_if_card(cards, &device);
  SetupDiDestroyDeviceInfoList(set);
  return cards;
}

json_t *
ks_system_read_pci(GError **error)
{
  json_t *cards = ks_windows_list_adapters(error);

  return cards != NULL ? json_pack("{so}", "cards", cards) : NULL;
}
