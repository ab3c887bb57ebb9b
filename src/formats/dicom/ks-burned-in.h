/* Whether a picture may have text, such as the patient's name, burned into its pixels. */
#pragma once

#include "formats/dicom/ks-header.h"

gboolean ks_dicom_may_show_text(const KsDicomHeader *header);
