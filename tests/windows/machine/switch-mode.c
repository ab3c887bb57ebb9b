/* switch-mode MODE [declined]: scans, and makes that switch if it is on offer, as the window does
 * after its confirmation. Wine has neither a permission prompt nor packages, so the linker sends
 * those two calls here. With FAKE_PACK set, the compatibility pack has that name. */
#include "machine/fixes/ks-switch.h"
#include "machine/scan/ks-scan.h"
#include "machine/system/ks-system.h"
#include "machine/tree/ks-tree.h"

#include <windows.h>

#include <shellapi.h>

static gboolean declines;

extern BOOL(WINAPI *real_execute)(SHELLEXECUTEINFOW *) __asm__("__real___imp_ShellExecuteExW");
extern FARPROC(WINAPI *real_find)(HMODULE, LPCSTR) __asm__("__real___imp_GetProcAddress");

static BOOL WINAPI
execute(SHELLEXECUTEINFOW *start)
{
  g_assert_true(wcscmp(start->lpVerb, L"runas") == 0);
  SetLastError(ERROR_CANCELLED);
  return !declines && real_execute(start);
}

static LONG WINAPI
list_packages(PCWSTR family, UINT32 *count, PWSTR *names, UINT32 *length, WCHAR *buffer)
{
  const wchar_t *name = _wgetenv(L"FAKE_PACK");
  UINT32 room = *length;

  *count = name != NULL;
  *length = name != NULL ? wcslen(name) + 1 : 0;
  if (room < *length)
    return ERROR_INSUFFICIENT_BUFFER;
  if (name != NULL)
    names[0] = wcscpy(buffer, name);
  return ERROR_SUCCESS;
}

static FARPROC WINAPI
find(HMODULE module, LPCSTR name)
{
  return g_str_equal(name, "GetPackagesByPackageFamily") ? (FARPROC)(gpointer)list_packages
                                                         : real_find(module, name);
}

__typeof__(execute) *fake_execute __asm__("__wrap___imp_ShellExecuteExW") = execute;
__typeof__(find) *fake_find __asm__("__wrap___imp_GetProcAddress") = find;

static int
perform(const KsSwitch *chosen)
{
  g_autoptr(GError) error = NULL;
  g_autofree char *outcome = ks_switch_perform(chosen, &error);

  printf("%s\n", outcome != NULL ? outcome : error->message);
  return outcome != NULL ? 0 : 1;
}

int
main(int argc, char **argv)
{
  ks_init();
  declines = argc > 2;

  g_autoptr(json_t) facts = ks_scan_facts(NULL, NULL, NULL, NULL);
  g_autoptr(KsNode) root = ks_tree_build(facts);
  ks_foreach (KsNode, card, root->children) {
    ks_foreach (KsSwitch, offered, card->switches) {
      if (argc > 1 && g_str_equal(offered->mode, argv[1]))
        return perform(offered);
    }
  }
  ks_foreach (KsFinding, finding, root->findings)
    printf("%s: %s\n", finding->code, finding->evidence);
  return 2;
}
