#include "formats/dicom/ks-burned-in.h"

/* CT, MR, NM, segmentations, PET and dose grids, with their enhanced forms. */
#define COMPUTED_CLASSES                                                                           \
  "^1\\.2\\.840\\.10008\\.5\\.1\\.4\\.1\\.1\\.(2|4|20|66\\.4|128|130|481\\.2)(\\.\\d+)?$"

/* Most files do not say. Then only a scanner's own reconstruction is taken to be free of text:
 * ultrasound, X-rays, photographs and captures of a screen often have some. */
gboolean
ks_dicom_may_show_text(const KsDicomHeader *header)
{
  static const char *const modalities[] = {"", "CT", "MR", "NM", "PT", "RTDOSE", "SEG", NULL};

  if (*header->burned_in != '\0')
    return g_ascii_strcasecmp(header->burned_in, "NO") != 0;
  return !g_regex_match_simple(COMPUTED_CLASSES, header->kind, G_REGEX_RAW, 0) ||
         !g_strv_contains(modalities, header->modality) || header->samples > 1 ||
         g_regex_match_simple("SECONDARY|SCREEN", header->image_type, G_REGEX_RAW, 0);
}
