#include "machine/tree/ks-tree.h"

#include "base/ks-text.h"
#include "machine/doctor/ks-generations.h"
#include "machine/tree/ks-tree-parts.h"

/* The devices of another computer cannot be chosen. */
static KsDevice *
ref_device(KsDevice *device, const KsDiagnosis *diagnosis)
{
  return diagnosis->machine->snapshot != NULL ? NULL : ks_device_ref(device);
}

static const char *
get_verdict(const KsNode *node)
{
  return ((KsFinding *)node->findings->pdata[0])->title;
}

static void
add_offer(KsNode *parent, const KsDriverDevice *offer, const KsDiagnosis *diagnosis)
{
  KsNode *node = ks_node_new(parent, KS_NODE_DEVICE, offer->device->id, offer->device->runtime);
  g_autofree char *ready =
      g_strdup_printf(_("Kernels can run on %s through this OpenCL driver."), offer->device->name);

  ks_set_string(&node->driver, offer->device->driver_version);
  ks_node_add_findings(node, ks_diagnosis_get_findings(diagnosis, offer));
  ks_node_add_findings(parent, node->findings);
  if (ks_driver_device_works(offer)) {
    node->device = ref_device(offer->device, diagnosis);
    ks_node_set_status(node, KS_STATUS_READY, _("Ready"), ready);
  } else {
    ks_node_set_status(node, KS_STATUS_UNUSABLE, _("Not usable"), get_verdict(node));
  }
  ks_node_add_properties(node, ks_device_properties, offer->properties);
  ks_node_add_properties(node, ks_kernel_properties, offer->test->json);
  ks_node_add_properties(node, ks_platform_properties, offer->platform);
}

/* The row beside a runtime that leaves the vector units idle. Returns its device, or NULL. */
static KsDevice *
add_widened(KsNode *parent, KsDevice *as_written, const KsDiagnosis *diagnosis)
{
  const KsWidenerFacts *widener = &diagnosis->machine->widener;

  if (as_written->route != KS_ROUTE_SCALAR || !widener->is_present)
    return NULL;

  const char *unit = widener->vector_unit;
  g_autoptr(KsDevice) named = ks_device_new_widened(as_written, unit);
  KsDevice *device = ks_machine_widen_device(diagnosis->machine, as_written);
  KsNode *node = ks_node_new(parent, KS_NODE_DEVICE, named->id, named->runtime);
  g_autofree char *summary = g_strdup_printf(
      device != NULL
          ? _("Kernelscope rewrites a kernel for this processor’s %s instructions, which mostly "
              "makes it several times as fast.")
          : _("Install Clang 14 or later, so that Kernelscope can rewrite a kernel for this "
              "processor’s %s instructions. Until then, a GPU’s speedup is only an upper bound."),
      unit);

  ks_set_string(&node->driver, unit);
  ks_node_set_status(node, device != NULL ? KS_STATUS_READY : KS_STATUS_NEUTRAL,
                     device != NULL ? _("Ready") : _("No Clang"), summary);
  ks_node_add_detail(node, _("Processor"), _("Vector instructions"), unit);
  ks_node_add_detail(node, _("Processor"), _("Kernels are read by"), widener->clang);
  ks_node_add_detail(node, _("Processor"), _("Kernels are run by"), as_written->runtime);
  node->device = device != NULL ? ref_device(device, diagnosis) : NULL;
  return device;
}

/* Lists the offers below a card or the CPU, which then stands for the best of them. Returns
 * whether any works. */
static gboolean
add_offers(KsNode *node, GPtrArray *offers, const KsDiagnosis *diagnosis)
{
  g_autoptr(GPtrArray) usable = g_ptr_array_new_with_free_func((GDestroyNotify)ks_device_unref);

  ks_foreach (KsDriverDevice, offer, offers) {
    add_offer(node, offer, diagnosis);
    if (!ks_driver_device_works(offer))
      continue;

    KsDevice *widened = add_widened(node, offer->device, diagnosis);
    g_ptr_array_add(usable, widened != NULL ? widened : ks_device_ref(offer->device));
  }

  KsDevice *best = ks_devices_best(usable, KS_LANGUAGE_OPENCL);
  ks_foreach (KsDriverDevice, offer, offers) {
    if (best != NULL && offer->device == ks_device_get_plain(best)) {
      node->device = ref_device(best, diagnosis);
      ks_node_add_properties(node, ks_device_properties, offer->properties);
      ks_node_add_properties(node, ks_kernel_properties, offer->test->json);
    }
  }
  return best != NULL;
}

static void
add_link(KsNode *node, const char *label, const KsLaneFacts *link)
{
  g_autofree char *text = g_strdup_printf(_("%g GT/s × %d"), link->speed, (int)link->width);

  if (link->width > 0)
    ks_node_add_detail(node, _("Card"), label, text);
}

static void
add_truth(KsNode *node, const char *label, KsTruth truth)
{
  if (truth != KS_UNKNOWN)
    ks_node_add_detail(node, _("Card"), label, truth == KS_YES ? _("Yes") : _("No"));
}

static void
add_bytes(KsNode *node, const char *label, gint64 bytes)
{
  g_autofree char *text = bytes > 0 ? ks_format_bytes(bytes) : NULL;

  ks_node_add_detail(node, _("Card"), label, text);
}

/* On Windows it is shown with its settings. */
static void
add_watchdog(KsNode *node, const KsCard *card, const KsMachine *machine)
{
  double seconds = card->cuda != NULL ? card->cuda->device->watchdog : 0;

  ks_foreach (KsDriverDevice, offer, card->offers)
    seconds = MAX(seconds, offer->device->watchdog);

  g_autofree char *limit = seconds > 0 && !machine->is_windows ? ks_format_seconds(seconds) : NULL;
  ks_node_add_detail(node, _("Card"), _("Watchdog’s time limit"), limit);
}

static void
describe_card(KsNode *node, const KsCard *card, const KsMachine *machine)
{
  const char *version =
      card->nvml->is_present ? machine->nvml.driver_version : card->pci->driver_version;
  /* A Windows service's name, such as "nvlddmkm", tells people nothing. */
  gboolean is_named = !machine->is_windows || *version == '\0';
  g_autofree char *driver = g_strjoin(" ", is_named ? card->pci->driver : "", version, NULL);

  g_strstrip(driver);
  ks_set_string(&node->driver, *driver == '\0' && card->pci->is_present ? _("None") : driver);
  ks_node_add_detail(node, _("Card"), _("Driver"), node->driver);
  add_bytes(node, _("Memory"),
            card->nvml->memory == 0 && card->cuda != NULL ? card->cuda->card->memory
                                                          : card->nvml->memory);
  ks_node_add_detail(node, _("Card"), _("Generation"), ks_generation_find(card)->name);
  add_truth(node, _("Drives a display"), card->nvml->display_active);
  add_truth(node, "MIG", card->nvml->mig);
  ks_node_add_detail(node, _("Card"), _("Slot"), card->address);
  add_link(node, _("PCIe link now"), &card->pci->link);
  add_link(node, _("PCIe link at best"), &card->pci->max_link);
  add_link(node, _("PCIe slot at best"), &card->pci->slot_link);
  add_bytes(node, _("Largest BAR"), card->pci->bar_size);
  add_watchdog(node, card, machine);
  ks_tree_describe_mode(node, card, machine);
  if (machine->is_windows)
    ks_tree_describe_adapter(node, card, machine);
  ks_tree_describe_cuda(node, card, machine);
}

static void
judge_working_card(KsNode *node)
{
  const KsCheck *test = node->checks->pdata[KS_LINK_TEST_KERNEL];

  ks_node_set_status(node, KS_STATUS_READY, _("Ready"),
                     test->state == KS_CHECK_PASSED
                         ? _("This card is ready: it ran a test kernel and gave the right answer.")
                         : _("OpenCL offers this card, which has yet to run the test kernel."));
  ks_foreach (KsFinding, finding, node->findings) {
    if (finding->severity > KS_SEVERITY_NOTE &&
        (finding->link == KS_LINK_BUS || finding->link == KS_LINK_LOADER))
      ks_node_set_status(node, KS_STATUS_WARNING, _("Usable"), finding->title);
  }
}

static gboolean
runs_only_cuda(const KsCardReport *report)
{
  return report->runs_cuda && report->stop != NULL && !report->works;
}

static void
judge_cuda_card(KsNode *node, const KsCardReport *report)
{
  g_autofree char *summary = g_strjoin(" ", _("This card runs CUDA kernels, but not OpenCL ones."),
                                       report->stop->title, NULL);

  ks_node_set_status(node, KS_STATUS_WARNING, _("CUDA only"), summary);
}

static void
judge_card(KsNode *node, const KsCardReport *report)
{
  if (report->works)
    judge_working_card(node);
  else if (runs_only_cuda(report))
    judge_cuda_card(node, report);
  else if (report->stop != NULL && report->stop->severity == KS_SEVERITY_ERROR)
    ks_node_set_status(node, KS_STATUS_UNUSABLE, _("Not usable"), report->stop->title);
  else if (report->stop != NULL)
    ks_node_set_status(node, KS_STATUS_NEUTRAL, _("Not in use"), report->stop->title);
  else if (!ks_card_can_compute(report->card))
    ks_node_set_status(node, KS_STATUS_NEUTRAL, _("No OpenCL"),
                       _("No OpenCL driver offers this device. That is normal for the display chip "
                         "of a server or a virtual machine, and for a neural processor."));
  else if (report->card->has_twin)
    ks_node_set_status(node, KS_STATUS_NEUTRAL, _("Unknown"),
                       _("The OpenCL driver does not say which card each of its devices is, so "
                         "they have rows of their own. This card may be one of them."));
}

static void
add_card(KsNode *root, const KsCardReport *report, const KsDiagnosis *diagnosis)
{
  const KsCard *card = report->card;
  g_autofree char *name = ks_card_dup_name(card);
  g_autofree char *position = g_strdup_printf("%u", root->children->len);
  KsNode *node = ks_node_new(root, ks_card_is_gpu(card) ? KS_NODE_GPU : KS_NODE_ACCELERATOR,
                             *card->address != '\0' ? card->address : position, name);

  node->address = g_strdup(card->address);
  describe_card(node, card, diagnosis->machine);
  g_ptr_array_unref(node->checks);
  node->checks = g_ptr_array_ref(report->checks);
  ks_node_add_findings(node, report->findings);
  add_offers(node, card->offers, diagnosis);
  if (runs_only_cuda(report))
    node->device = ref_device(card->cuda->device, diagnosis);
  judge_card(node, report);
}

static KsNode *
add_cpu(KsNode *root, const KsDiagnosis *diagnosis)
{
  const KsSystemFacts *system = &diagnosis->machine->system;
  const char *name = system->cpu;
  g_autofree char *plain = ks_name_tidy(*name != '\0' ? name : _("Processor"));
  g_autofree char *threads = ks_format_count(system->threads);
  g_autoptr(GPtrArray) offers = g_ptr_array_new();
  KsNode *node = ks_node_new(root, KS_NODE_CPU, "cpu", plain);

  ks_foreach (KsDriverDevice, offer, diagnosis->offers) {
    if (offer->device->kind == KS_DEVICE_CPU)
      g_ptr_array_add(offers, offer);
  }
  ks_node_add_detail(node, _("Processor"), _("Threads available"), threads);
  ks_node_add_findings(node, ks_diagnosis_get_findings(diagnosis, ks_subject_cpu));

  if (add_offers(node, offers, diagnosis))
    ks_node_set_status(node, KS_STATUS_READY, _("Ready"),
                       _("Kernels can run on this CPU. It is also what a GPU is compared with."));
  else if (node->findings->len > 0)
    ks_node_set_status(node, KS_STATUS_WARNING, _("No runtime"), get_verdict(node));
  return node;
}

static gboolean
is_scanning(const KsMachine *machine)
{
  return ks_machine_awaits_drivers(machine) || machine->pci.outcome.state == KS_STATE_PENDING;
}

static char *
count_cuda_cards(guint n_cuda_only, guint n_all)
{
  if (n_cuda_only == n_all)
    return g_strdup_printf(ngettext("%u GPU runs CUDA kernels, but not OpenCL ones.",
                                    "%u GPUs run CUDA kernels, but not OpenCL ones.", n_all),
                           n_all);
  return g_strdup_printf(ngettext("%u of %u GPUs runs CUDA kernels, but not OpenCL ones.",
                                  "%u of %u GPUs run CUDA kernels, but not OpenCL ones.",
                                  n_cuda_only),
                         n_cuda_only, n_all);
}

static char *
sum_up(const KsNode *root, const KsNode *cpu, const KsDiagnosis *diagnosis)
{
  const KsMachine *machine = diagnosis->machine;
  guint n_ready = 0, n_unusable = 0, n_idle = 0, n_cuda_only = 0;

  ks_foreach (KsCardReport, report, diagnosis->reports)
    n_cuda_only += runs_only_cuda(report);
  ks_foreach (KsNode, node, root->children) {
    n_ready += node->kind == KS_NODE_GPU &&
               (node->status == KS_STATUS_READY || node->status == KS_STATUS_WARNING);
    n_idle +=
        node->kind == KS_NODE_GPU && node->status == KS_STATUS_NEUTRAL && node->checks->len > 0;
    n_unusable += node->kind == KS_NODE_GPU && node->status == KS_STATUS_UNUSABLE;
  }

  if (is_scanning(machine))
    return g_strdup(_("Looking for devices…"));
  if (n_cuda_only > 0)
    return count_cuda_cards(n_cuda_only, n_ready + n_unusable);
  if (n_ready > 0 && n_unusable > 0)
    return g_strdup_printf(ngettext("%u of %u GPUs is ready.", "%u of %u GPUs are ready.", n_ready),
                           n_ready, n_ready + n_unusable);
  if (n_ready > 0)
    return g_strdup_printf(ngettext("%u GPU is ready.", "%u GPUs are ready.", n_ready), n_ready);
  if (cpu->status != KS_STATUS_READY)
    return g_strdup(_("Neither a GPU nor the CPU can run kernels yet."));
  if (n_unusable == 0 && machine->pci.outcome.state != KS_STATE_OK)
    return g_strdup(
        _("OpenCL offers no GPU, and the PCI bus cannot be read. Kernels will run on the CPU."));
  return g_strdup(n_unusable + n_idle > 0 ? _("No GPU is usable yet. Kernels will run on the CPU.")
                                          : _("No GPU was found. Kernels will run on the CPU."));
}

static void
describe_system(KsNode *root, const KsSystemFacts *system)
{
  ks_node_add_detail(root, _("System"),
                     g_str_equal(system->os, "windows") ? _("System") : _("Distribution"),
                     system->distribution.name);
  ks_node_add_detail(root, _("System"), _("Linux kernel"), system->kernel);
  ks_node_add_detail(root, _("System"), _("Architecture"), system->arch);
  ks_node_add_detail(root, _("System"), "conda", system->conda);
  ks_node_add_detail(root, _("System"), _("Container"), system->container);
  ks_node_add_detail(root, _("System"), _("Scheduler"), system->scheduler);
}

KsNode *
ks_tree_new_root(const char *host)
{
  KsNode *root = ks_node_new(NULL, *host != '\0' ? KS_NODE_COMPUTER : KS_NODE_SOFTWARE, host, host);

  root->host = *host != '\0' ? g_strdup(host) : NULL;
  return root;
}

KsNode *
ks_tree_build(const json_t *facts)
{
  g_autoptr(KsDiagnosis) diagnosis = ks_diagnosis_new(facts);
  KsNode *root = ks_tree_new_root(diagnosis->machine->host.name);

  ks_foreach (KsCardReport, report, diagnosis->reports)
    add_card(root, report, diagnosis);

  KsNode *cpu = add_cpu(root, diagnosis);
  ks_tree_add_software(root, diagnosis);
  ks_foreach (KsNode, node, root->children)
    ks_node_add_findings(root, node->findings);
  ks_node_add_findings(root, diagnosis->findings);
  describe_system(root, &diagnosis->machine->system);
  g_free(root->summary);
  root->summary = sum_up(root, cpu, diagnosis);
  return root;
}
