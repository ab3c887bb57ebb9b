/* A claim on a name that ends with its process, however that ends. Each platform implements it. */
#pragma once

#include "base/ks-base.h"

typedef struct KsLock KsLock;

/* NULL if the claim is held, even by this process, or the file cannot be made. */
KsLock *ks_lock_take(const char *path);

/* Also removes the file. */
void ks_lock_free(KsLock *lock);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsLock, ks_lock_free)
