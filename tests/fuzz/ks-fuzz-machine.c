#include "ks-fuzz-machine.h"

#include "model/device/ks-device.h"
#include "model/program/ks-program.h"

KsDevice *
ks_fuzz_device_new(KsDeviceKind kind)
{
  KsDevice *device = ks_device_new();
  char **texts[] = {&device->id, &device->name, &device->runtime, &device->driver_version,
                    &device->cl_name};

  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
    ks_set_string(texts[i], ks_device_kind_key(kind));
  device->kind = kind;
  device->compute_units = 2;
  device->memory = 1 << 20;
  device->max_allocation = device->local_memory = 1 << 16;
  device->max_group_size = 256;
  for (gsize axis = 0; axis < 3; axis++)
    device->max_group_extent[axis] = 256;
  device->has_fp64 = device->has_images = TRUE;
  return device;
}

static json_t *
field(const char *name, const char *dtype, int lanes, int offset)
{
  return json_pack("{ss ss si si}", "name", name, "dtype", dtype, "lanes", lanes, "offset", offset);
}

static json_t *
param(const char *name, const char *kind, int size, json_t *first, json_t *second)
{
  return json_pack("{ss ss ss si sb si s[oo*]}", "name", name, "type", "type", "kind", kind, "size",
                   size, "struct", second != NULL, "image_axes", 2, "fields", first, second);
}

KsProgram *
ks_fuzz_program_new(void)
{
  g_autoptr(json_t) params =
      json_pack("[oooooooo]", param("in", "buffer", 4, field("", "float32", 1, 0), NULL),
                param("dst", "buffer", 4, field("", "uint8", 3, 0), NULL),
                param("picture", "image", 16, field("", "float32", 4, 0), NULL),
                param("sampler", "sampler", 8, field("", "uint8", 1, 0), NULL),
                param("tile", "local", 8, field("", "float64", 1, 0), NULL),
                param("n", "value", 4, field("", "int32", 1, 0), NULL),
                param("v", "value", 16, field("", "uint64", 2, 0), NULL),
                param("p", "value", 8, field("a", "float16", 1, 0), field("b", "int16", 2, 4)));
  g_autoptr(json_t) program = json_pack("{sb s[{ss sO si} {ss sO sb}]}", "built", TRUE, "kernels",
                                        "name", "prepare", "arguments", params, "axes", 2, "name",
                                        "finish", "arguments", params, "uses_groups", TRUE);

  return ks_program_from_json(program);
}
