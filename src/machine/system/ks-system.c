#include "machine/system/ks-system.h"

json_t *
ks_json_pci_address(guint domain, guint bus, guint device, guint function)
{
  return json_sprintf("%04x:%02x:%02x.%x", domain, bus, device, function);
}
