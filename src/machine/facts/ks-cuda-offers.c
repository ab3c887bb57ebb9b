#include "machine/facts/ks-cuda-offers.h"

#include "machine/facts/ks-nvrtc-choice.h"
#include "machine/system/ks-system.h"

#define MAX_FAULTS_TOLD 3

GStrv
ks_cuda_dup_environment(const KsMachine *machine)
{
  ks_foreach (KsDriverFacts, driver, machine->drivers) {
    if (driver->make == KS_MAKE_NVIDIA && *driver->library != '\0')
      return ks_driver_dup_environment(driver->json);
  }
  return ks_system_isolate_driver(NULL);
}

static gboolean
is_nvidias(const KsDriverDevice *offer)
{
  return offer->vendor_id == KS_VENDOR_NVIDIA && offer->device->kind == KS_DEVICE_GPU;
}

/* MIG instances share an address. An old driver gives OpenCL neither that nor a UUID, but both
 * count the cards alike. */
static const KsCudaFacts *
find_card(const KsDriverDevice *offer)
{
  GPtrArray *cards = offer->machine->cuda_driver.cards;
  guint index = offer->device->device_index;
  const KsCudaFacts *found = NULL;

  ks_foreach (KsCudaFacts, card, cards) {
    if (g_strcmp0(card->uuid, offer->uuid) == 0)
      return card;
    if (found == NULL && g_strcmp0(card->address, offer->address) == 0)
      found = card;
  }
  if (offer->uuid != NULL || offer->address != NULL || index >= cards->len)
    return found;
  found = cards->pdata[index];
  return g_str_equal(found->name, offer->device->cl_name) ? found : NULL;
}

static char *
explain_no_card(const KsMachine *machine, const char *name)
{
  const KsCudaFacts *cuda = &machine->cuda_driver;
  g_autofree char *detail = *cuda->error != '\0' ? g_strjoin(": ", cuda->call, cuda->error, NULL)
                                                 : g_strdup(cuda->outcome.detail);

  if (*detail == '\0')
    return g_strdup_printf(_("%s cannot run CUDA, because NVIDIA’s CUDA driver does not offer it. "
                             "“kernelscope-cli doctor” checks that driver."),
                           name);
  return g_strdup_printf(_("%s cannot run CUDA, because NVIDIA’s CUDA driver fails (%s). "
                           "“kernelscope-cli doctor” checks that driver."),
                         name, detail);
}

static char *
explain_no_nvrtc(const KsMachine *machine, const KsCudaFacts *card, const char *name)
{
  g_autofree char *faults = ks_nvrtc_list_faults(machine, card, MAX_FAULTS_TOLD);
  g_autofree char *advice = ks_nvrtc_advise(machine, card);
  g_autofree char *start = g_strdup_printf(
      *faults == '\0'
          ? _("%s cannot run CUDA without NVIDIA’s compiler NVRTC, which was not found.")
          : _("%s cannot run CUDA without a copy of NVIDIA’s compiler NVRTC that suits "
              "it and its driver."),
      name);

  return *faults == '\0' ? g_strjoin(" ", start, advice, NULL)
                         : g_strjoin("\n", start, faults, advice, NULL);
}

static const KsNvrtcFacts *
choose_once_known(const KsMachine *machine, const KsCudaFacts *card)
{
  return ks_machine_awaits_cuda(machine) ? NULL : ks_nvrtc_choose(machine, card);
}

/* `card` is NULL if CUDA does not offer the device. */
static void
route(KsDevice *device, const KsMachine *machine, const KsCudaFacts *card)
{
  const KsNvrtcFacts *nvrtc = card != NULL ? choose_once_known(machine, card) : NULL;
  KsCudaRoute *cuda = &device->cuda;

  if (card != NULL) {
    g_auto(GStrv) groups = g_strsplit(card->uuid, "-", -1);

    cuda->uuid = *card->uuid != '\0' ? g_strjoinv("", groups) : NULL;
    cuda->address = *card->address != '\0' ? g_strdup(card->address) : NULL;
    cuda->shared_memory = MAX(card->shared_memory, 0);
  }
  if (nvrtc != NULL) {
    cuda->nvrtc = g_strdup(nvrtc->path);
    cuda->headers = ks_json_dup_strv(nvrtc->json, "headers");
  } else if (!machine->cuda_driver.outcome.is_present || ks_machine_awaits_cuda(machine)) {
    cuda->obstacle = g_strdup_printf(_("Whether %s can run CUDA is not known yet."), device->name);
  } else {
    cuda->obstacle = card != NULL ? explain_no_nvrtc(machine, card, device->name)
                                  : explain_no_card(machine, device->name);
  }
}

void
ks_cuda_route_offers(const KsMachine *machine, GPtrArray *offers)
{
  ks_foreach (KsDriverDevice, offer, offers) {
    if (is_nvidias(offer))
      route(offer->device, machine, find_card(offer));
  }
}

static char *
explain_no_opencl(const KsMachine *machine, const char *name)
{
  return g_strdup_printf(
      machine->system.wsl
          ? _("%s cannot run OpenCL: under WSL, NVIDIA provides only CUDA. Choose the CPU, or run "
              "Kernelscope on Windows itself.")
          : _("%s cannot run OpenCL: CUDA offers it, but no OpenCL driver can use it. The Devices "
              "page and “kernelscope-cli doctor” say how to fix that."),
      name);
}

/* It has the id that NVIDIA's OpenCL would give it, so it stays chosen once that is fixed. */
static KsDevice *
make_device(const KsMachine *machine, const KsCudaFacts *card)
{
  KsDevice *device = ks_device_new();

  *device = (KsDevice){
      .id = g_strconcat("NVIDIA CUDA/", *card->uuid != '\0' ? card->uuid : card->address, NULL),
      .name = ks_name_tidy(card->name),
      .runtime = g_strdup("NVIDIA CUDA"),
      .driver_version = g_strdup(machine->cuda_driver.cuda_version),
      .kind = KS_DEVICE_GPU,
      .environment = ks_cuda_dup_environment(machine),
      .compute_units = card->units,
      .memory = card->memory,
      .max_allocation = card->memory,
      .local_memory = card->shared_memory,
      .max_group_size = 1024,
      .max_group_extent = {1024, 1024, 64},
      .has_fp64 = TRUE,
      .has_images = TRUE,
      .shares_host_memory = card->is_integrated,
      .watchdog = card->has_time_limit ? ks_machine_get_nvidia_limit(machine) : 0,
  };
  ks_machine_place_device(machine, device);
  device->opencl_obstacle = explain_no_opencl(machine, device->name);
  route(device, machine, card);
  return device;
}

static gboolean
awaits_opencl(const KsMachine *machine)
{
  ks_foreach (KsDriverFacts, driver, machine->drivers) {
    if (driver->outcome.state == KS_STATE_PENDING &&
        (driver->make == KS_MAKE_NVIDIA || driver->make == KS_MAKE_UNKNOWN))
      return TRUE;
  }
  return FALSE;
}

static KsDevice *
ref_device(const KsMachine *machine, const KsCudaFacts *card, GPtrArray *offers)
{
  ks_foreach (KsDriverDevice, offer, offers) {
    if (offer->is_usable && is_nvidias(offer) && find_card(offer) == card)
      return ks_device_ref(offer->device);
  }
  return awaits_opencl(machine) ? NULL : make_device(machine, card);
}

static void
cuda_offer_free(gpointer data)
{
  ks_device_unref(((KsCudaOffer *)data)->device);
  g_free(data);
}

GPtrArray *
ks_cuda_list_offers(const KsMachine *machine, GPtrArray *offers)
{
  GPtrArray *list = g_ptr_array_new_with_free_func(cuda_offer_free);

  ks_foreach (KsCudaFacts, card, machine->cuda_driver.cards) {
    KsCudaOffer offer = {card, choose_once_known(machine, card), ref_device(machine, card, offers)};

    if (offer.device != NULL)
      g_ptr_array_add(list, g_memdup2(&offer, sizeof offer));
  }
  return list;
}
