/* What the groups of checks share. */
#pragma once

#include "machine/doctor/ks-diagnosis.h"

/* Readers of the facts. Like those of ks-json.h, they take NULL and anything else. */
const json_t *ks_doctor_part(const KsDiagnosis *self, const char *key);
const char *ks_doctor_system(const KsDiagnosis *self, const char *key);
gboolean ks_doctor_system_is(const KsDiagnosis *self, const char *key);
const char *ks_doctor_variable(const KsDiagnosis *self, const char *name); /* NULL if unset */
gboolean ks_fact_is(const json_t *object, const char *key, const char *text);
gboolean ks_fact_has(const json_t *object, const char *key);      /* text that is not empty */
gboolean ks_fact_is_false(const json_t *object, const char *key); /* not merely unknown */
const json_t *ks_fact_find(const json_t *list, const char *key, const char *text);

/* Raises the finding `code` of ks-catalog.c, or returns the same one raised before. `name` is what
 * its title speaks of, if anything. */
KsFinding *ks_doctor_raise(KsDiagnosis *self, const char *code, const char *name,
                           const char *evidence, ...) G_GNUC_PRINTF(4, 5);
KsFinding *ks_doctor_attach(KsDiagnosis *self, gconstpointer subject, KsFinding *finding);
KsFinding *ks_doctor_first(const KsDiagnosis *self, gconstpointer subject); /* or NULL */

/* One card on its way down the checklist. */
typedef struct {
  KsDiagnosis *diagnosis;
  KsCardReport *report;
  const KsCard *card;
  KsCheck *check;     /* the link in hand, unknown until a check says otherwise */
  const json_t *fix;  /* a fix that was tried and brought this card, or NULL */
  gboolean is_proven; /* it works, if only with the fix, so all below OpenCL is sound */
} KsExam;

void ks_exam_set(KsExam *exam, KsCheckState state, const char *note);
KsFinding *ks_exam_add(KsExam *exam, KsFinding *finding);

/* Each ends the checklist: with an error, or because the card is not ours to use. */
KsFinding *ks_exam_fail(KsExam *exam, KsFinding *finding);
KsFinding *ks_exam_excuse(KsExam *exam, KsFinding *finding);

/* A vendor as in ks-facts.h, going by the names where the facts give none; "" if unknown. */
const char *ks_registration_get_vendor(const json_t *registration);

/* Whether a driver or a registration is of a make that could offer the card. */
gboolean ks_exam_is_served_by(const KsExam *exam, const json_t *driver);

/* The links, in order. */
void ks_check_bus(KsExam *exam);
void ks_check_kernel_driver(KsExam *exam);
void ks_check_versions(KsExam *exam);
void ks_check_device_files(KsExam *exam);
void ks_check_loader(KsExam *exam);
void ks_check_registration(KsExam *exam);
void ks_check_driver_loads(KsExam *exam);
void ks_check_offered(KsExam *exam);
void ks_check_test_kernel(KsExam *exam);

/* On Windows, in place of the second, and of the third and fourth. */
void ks_check_windows_driver(KsExam *exam);
void ks_check_not_on_windows(KsExam *exam);

/* Also for Windows: of a card that is offered, and of one that is not, FALSE if its mode is no
 * reason. */
void ks_exam_note_mode(KsExam *exam);
gboolean ks_exam_blame_mode(KsExam *exam);

/* What concerns the whole machine. The cards take up the findings of the first two. */
void ks_check_software(KsDiagnosis *self);
void ks_check_offers(KsDiagnosis *self);
void ks_check_cpu(KsDiagnosis *self);
void ks_check_cuda(KsDiagnosis *self);
void ks_check_windows(KsDiagnosis *self);
void ks_check_fixes(KsDiagnosis *self);

/* The candidate that worked and brought `card`, or with NULL the CPU. */
const json_t *ks_doctor_find_fix(const KsDiagnosis *self, const KsCard *card);

/* Offers `fix`, unless it is NULL or has not worked, with the command that does the same. */
void ks_doctor_offer_fix(const KsDiagnosis *self, KsFinding *finding, const json_t *fix);
