/* A row of the device tree, with all that is said about it. Every text is plain and translated. */
#pragma once

#include "machine/doctor/ks-finding.h"
#include "machine/facts/ks-properties.h"
#include "model/device/ks-device.h"

typedef enum {
  KS_NODE_GPU,
  KS_NODE_ACCELERATOR,
  KS_NODE_CPU,
  KS_NODE_DEVICE, /* a GPU or CPU as one OpenCL driver offers it */
  KS_NODE_SOFTWARE,
  KS_NODE_LIBRARY,
  KS_NODE_TOOL,
  KS_NODE_COMPUTER, /* another one, with its own tree below it */
} KsNodeKind;

/* From best to worst. */
typedef enum {
  KS_STATUS_READY,
  KS_STATUS_NEUTRAL,
  KS_STATUS_CHECKING,
  KS_STATUS_WARNING,
  KS_STATUS_UNUSABLE,
} KsStatus;

typedef struct {
  const char *group, *label;
  char *value;
  const KsProperty *property; /* NULL unless it came from OpenCL */
} KsDetail;

/* Reference counted, and not changed once the tree is built. */
typedef struct {
  char *key; /* unique in its tree, and the same in the next scan */
  KsNodeKind kind;
  KsStatus status;
  const char *status_text;
  char *name, *driver, *mode;
  gboolean has_mode;   /* it is a card on a system that has modes */
  char *host;          /* the other computer that this is or is in; otherwise NULL */
  char *address;       /* on the PCI bus, of the card that this is or is below; may be NULL */
  char *summary;       /* the verdict, in one sentence */
  char *mode_summary;  /* what the mode means; may be NULL */
  KsDevice *device;    /* the one that choosing this row would use; may be NULL */
  GPtrArray *switches; /* KsSwitch of ks-switch.h: the modes that a card may be given */
  GPtrArray *details;  /* KsDetail, those of a group next to each other */
  GPtrArray *checks;   /* KsCheck, in the order of the links; only a card has any */
  /* KsFinding, the worst first. Those of a row include its children's, and the root has all. */
  GPtrArray *findings;
  GPtrArray *children; /* KsNode */
} KsNode;

/* `parent`, which is NULL for the root, owns the new node. */
KsNode *ks_node_new(KsNode *parent, KsNodeKind kind, const char *key, const char *name);
KsNode *ks_node_ref(KsNode *node);
void ks_node_unref(KsNode *node);

/* `text` is a word or two that outlive the node. */
void ks_node_set_status(KsNode *node, KsStatus status, const char *text, const char *summary);

/* `group` and `label` outlive the node. A NULL or empty `value` adds nothing. */
void ks_node_add_detail(KsNode *node, const char *group, const char *label, const char *value);
void ks_node_add_properties(KsNode *node, const KsProperty *table, const json_t *properties);

/* Adds those of `findings` that the node lacks, and keeps the worst first. */
void ks_node_add_findings(KsNode *node, GPtrArray *findings);

json_t *ks_node_to_json(const KsNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsNode, ks_node_unref)
