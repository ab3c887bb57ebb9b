#include "machine/doctor/ks-remedy.h"

#include "machine/facts/ks-facts.h"

#define VENDORS "/etc/OpenCL/vendors"

#define RISK_FILE N_("Low risk: it changes one file, and only OpenCL programs read it.")

char *
ks_remedy_quote(const char *text)
{
  gsize plain = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/");

  return plain > 0 && text[plain] == '\0' ? g_strdup(text) : g_shell_quote(text);
}

/* Replaces $1 and $2 with the arguments, quoted, and # with sudo where that is needed. */
static char *
expand(const json_t *facts, const char *pattern, const char *first, const char *second)
{
  gboolean is_root = ks_json_get_bool(json_object_get(facts, "system"), "is_root") ||
                     ks_facts_are_of_windows(facts);
  GString *out = g_string_new(NULL);

  for (const char *at = pattern; *at != '\0'; at++) {
    if (at[0] == '$' && (at[1] == '1' || at[1] == '2')) {
      g_autofree char *word = ks_remedy_quote(*++at == '1' ? first : second);

      g_string_append(out, word);
    } else if (*at == '#') {
      g_string_append(out, is_root ? "" : "sudo ");
    } else {
      g_string_append_c(out, *at);
    }
  }
  return g_string_free(out, FALSE);
}

static void
set(KsFinding *finding, const json_t *facts, const char *command, const char *way_back,
    const char *risk, const char *first, const char *second)
{
  g_free(finding->command);
  g_free(finding->way_back);
  finding->command = expand(facts, command, first, second);
  finding->way_back = expand(facts, way_back, first, second);
  finding->needs_root = risk != NULL;
  finding->risk = risk != NULL ? _(risk) : NULL;
}

void
ks_remedy_as_root(KsFinding *finding, const json_t *facts, const char *command,
                  const char *way_back, const char *risk)
{
  g_autofree char *forth = g_strconcat("#", command, NULL);
  g_autofree char *back = g_strconcat("#", way_back, NULL);

  set(finding, facts, forth, back, risk, "", "");
}

void
ks_remedy_as_user(KsFinding *finding, const char *command, const char *way_back)
{
  set(finding, NULL, command, way_back, NULL, "", "");
}

typedef struct {
  const char *id, *install, *remove;
  const char *key;         /* signs the modules that are built on this machine */
  const char *packages[6]; /* by KsPackage */
} Distribution;

static const Distribution distributions[] = {
    {"ubuntu",
     "apt install",
     "apt remove",
     "/var/lib/shim-signed/mok/MOK.der",
     {"ocl-icd-libopencl1", "pocl-opencl-icd", NULL, NULL, "mesa-opencl-icd", "intel-opencl-icd"}},
    {"debian",
     "apt install",
     "apt autoremove --purge",
     "/var/lib/dkms/mok.pub",
     {"ocl-icd-libopencl1", "pocl-opencl-icd", "nvidia-driver nvidia-opencl-icd",
      "nvidia-opencl-icd", "mesa-opencl-icd", "intel-opencl-icd"}},
    {"fedora",
     "dnf install",
     "dnf remove",
     "/etc/pki/akmods/certs/public_key.der",
     {"ocl-icd", "pocl", "akmod-nvidia xorg-x11-drv-nvidia-cuda", "xorg-x11-drv-nvidia-cuda",
      "rocm-opencl", "intel-compute-runtime"}},
    {"arch",
     "pacman -S",
     "pacman -Rs",
     NULL,
     {"ocl-icd", "pocl", "nvidia-open opencl-nvidia", "opencl-nvidia", "rocm-opencl-runtime",
      "intel-compute-runtime"}},
    {"suse",
     "zypper install",
     "zypper remove",
     NULL,
     {"libOpenCL1", "pocl", "nvidia-driver-G06-kmp-default nvidia-compute-G06",
      "nvidia-compute-G06", "Mesa-libRusticlOpenCL", "intel-opencl"}},
};

/* Ubuntu comes before Debian in the table, and RHEL and its kin say that they are like Fedora. */
static const Distribution *
find_distribution(const json_t *facts)
{
  const json_t *seen = json_object_get(json_object_get(facts, "system"), "distribution");
  g_autofree char *ids =
      g_strjoin(" ", ks_json_get_text(seen, "id"), ks_json_get_text(seen, "id_like"), NULL);

  for (gsize i = 0; i < G_N_ELEMENTS(distributions); i++) {
    if (strstr(ids, distributions[i].id) != NULL)
      return &distributions[i];
  }
  return NULL;
}

static const char *
get_install_risk(KsPackage package)
{
  if (package == KS_PACKAGE_NVIDIA_DRIVER || package == KS_PACKAGE_NVIDIA_OPENCL)
    return N_("High risk: a failed driver install can leave the computer without a desktop, or "
              "unable to start. Back up first, and note the way back: you can type it after "
              "pressing Ctrl+Alt+F3, or in the boot menu’s recovery mode. Check that the package "
              "supports your card. It may need the Linux kernel’s headers and an extra repository: "
              "non-free on Debian, RPM Fusion on Fedora and RHEL, NVIDIA’s on openSUSE.");
  return N_("Low risk: it adds libraries, and leaves the display driver alone. On RHEL the package "
            "may need the EPEL repository.");
}

/* Ubuntu has a tool that picks NVIDIA's driver, and names the libraries after its series. */
static void
install_nvidia_on_ubuntu(KsFinding *finding, const json_t *facts, KsPackage package)
{
  const json_t *module = json_object_get(json_object_get(facts, "modules"), "nvidia");
  guint64 series = g_ascii_strtoull(ks_json_get_text(module, "version"), NULL, 10);
  g_autofree char *name = g_strdup_printf("libnvidia-compute-%" G_GUINT64_FORMAT, series);

  if (package == KS_PACKAGE_NVIDIA_OPENCL && series > 0)
    set(finding, facts, "#apt install $1", "#apt remove $1", get_install_risk(package), name, "");
  else
    set(finding, facts, "#ubuntu-drivers install", "#apt autoremove --purge 'nvidia-driver-*'",
        get_install_risk(package), "", "");
}

void
ks_remedy_install(KsFinding *finding, const json_t *facts, KsPackage package)
{
  const Distribution *distribution = find_distribution(facts);

  if (distribution == NULL)
    return;
  if (distribution->packages[package] == NULL) {
    install_nvidia_on_ubuntu(finding, facts, package);
    return;
  }

  const char *names = distribution->packages[package];
  g_autofree char *command = g_strjoin(" ", distribution->install, names, NULL);
  g_autofree char *way_back = g_strjoin(" ", distribution->remove, names, NULL);
  ks_remedy_as_root(finding, facts, command, way_back, get_install_risk(package));
}

void
ks_remedy_enrol_key(KsFinding *finding, const json_t *facts)
{
  const Distribution *distribution = find_distribution(facts);

  if (distribution != NULL && distribution->key != NULL)
    set(finding, facts, "#mokutil --import $1", "#mokutil --delete $1",
        N_("Some risk: the computer will trust every driver signed with this key, and an encrypted "
           "disk may ask for its recovery key at the next start."),
        distribution->key, "");
}

void
ks_remedy_load_module(KsFinding *finding, const json_t *facts, const char *module)
{
  set(finding, facts, "#modprobe $1", "#modprobe -r $1",
      N_("Some risk: the screen may go blank, so save your work first. A restart undoes it."),
      module, "");
}

void
ks_remedy_join_group(KsFinding *finding, const json_t *facts, const char *group)
{
  set(finding, facts, "#gpasswd -a \"$USER\" $1", "#gpasswd -d \"$USER\" $1",
      N_("Low risk: your account gains access to all that this group owns."), group, "");
}

void
ks_remedy_share_card(KsFinding *finding, const json_t *facts, const char *address,
                     gboolean was_prohibited)
{
  set(finding, facts, "#nvidia-smi -i $1 -c DEFAULT", "#nvidia-smi -i $1 -c $2",
      N_("On a shared computer, ask first: this changes the card for everyone, until a restart."),
      address, was_prohibited ? "PROHIBITED" : "EXCLUSIVE_PROCESS");
}

/* While a variable names another folder, the loader does not read the usual one. */
static const char *
find_other_folder(const json_t *facts)
{
  const json_t *loader = json_object_get(facts, "loader");
  const char *searched = ks_json_get_text(loader, "searched");
  const char *by = ks_json_get_text(loader, "searched_by");
  gboolean is_folder = g_path_is_absolute(searched) &&
                       *ks_json_get_text(loader, "searched_problem") == '\0' &&
                       !g_regex_match_simple("\\.(icd|so[.0-9]*)$", searched, 0, 0);

  return is_folder && *by != '\0' && !g_str_equal(by, "conda") ? searched : NULL;
}

void
ks_remedy_register(KsFinding *finding, const json_t *facts, const char *vendor, const char *library)
{
  if (ks_facts_are_of_windows(facts))
    return;

  const char *folder = find_other_folder(facts);
  g_autofree char *stem = g_strdup(*vendor != '\0' ? vendor : "extra");
  g_autofree char *name = g_strconcat(g_strcanon(stem, G_CSET_a_2_z, '_'), ".icd", NULL);
  g_autofree char *path = g_build_filename(folder != NULL ? folder : VENDORS, name, NULL);

  set(finding, facts,
      folder != NULL ? "echo $1 | #tee $2" : "#mkdir -p " VENDORS " && echo $1 | #tee $2", "#rm $2",
      RISK_FILE, library, path);
}

/* A registration may also come from a variable, and then there is no file to change. */
static void
change_file(KsFinding *finding, const json_t *facts, const char *command, const char *way_back,
            const char *path, const char *second)
{
  if (g_path_is_absolute(path))
    set(finding, facts, command, way_back, RISK_FILE, path, second);
}

void
ks_remedy_rewrite(KsFinding *finding, const json_t *facts, const char *path, const char *library)
{
  change_file(finding, facts, "#mv $1 $1.old && echo $2 | #tee $1", "#mv $1.old $1", path, library);
}

void
ks_remedy_set_aside(KsFinding *finding, const json_t *facts, const char *path)
{
  change_file(finding, facts, "#mv $1 $1.off", "#mv $1.off $1", path, "");
}

void
ks_remedy_make_readable(KsFinding *finding, const json_t *facts, const char *path)
{
  change_file(finding, facts, "#chmod o+rX $1", "#chmod o-rx $1", path, "");
}

void
ks_remedy_search_folder(KsFinding *finding, const json_t *facts, const char *folder)
{
  if (ks_facts_are_of_windows(facts))
    return;

  g_autofree char *name = g_strdup(folder);
  g_autofree char *path = g_strconcat(
      "/etc/ld.so.conf.d/opencl",
      g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '-'), ".conf", NULL);

  set(finding, facts, "echo $1 | #tee $2 && #ldconfig", "#rm $2 && #ldconfig",
      N_("Some risk: every program will find the libraries in this folder, and may prefer them to "
         "the system’s own."),
      folder, path);
}

void
ks_remedy_set_variable(KsFinding *finding, const char *name, const char *value)
{
  g_autofree char *line = g_strjoin("=", name, value, NULL);
  g_autofree char *file = g_strconcat(name, ".conf", NULL);

  set(finding, NULL, "mkdir -p ~/.config/environment.d && echo $1 > ~/.config/environment.d/$2",
      "rm ~/.config/environment.d/$2", NULL, line, g_strdelimit(file, "/", '_'));
}

void
ks_remedy_unset_variable(KsFinding *finding, const json_t *facts, const char *name)
{
  if (!ks_facts_are_of_windows(facts))
    set(finding, facts, "unset $1", "export $1=$2", NULL, name,
        ks_json_get_text(json_object_get(facts, "variables"), name));
}
