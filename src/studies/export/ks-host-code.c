/* The code that makes each buffer and checks each output. */
#include "studies/export/ks-host-code.h"

#include "plan/ks-plan.h"
#include "studies/export/ks-c-text.h"

char *
ks_host_describe_buffer(const KsPlanBuffer *buffer)
{
  g_autofree char *type =
      ks_c_remark(*buffer->format != '\0' ? buffer->format : buffer->param->type_name);
  GString *text = g_string_new(NULL);

  if (buffer->channels > 1)
    g_string_append_printf(text, "%u x ", buffer->channels);
  for (guint axis = buffer->extent.n_axes; axis-- > 0;)
    g_string_append_printf(text, "%" G_GSIZE_FORMAT "%s", buffer->extent.size[axis],
                           axis > 0 ? " x " : " ");
  g_string_append(text, type);
  return g_string_free(text, FALSE);
}

static char *
dup_channel_type(const KsPlanBuffer *image)
{
  const KsDtypeInfo *type = ks_dtype_info(image->dtype);

  if (type->kind == 'f')
    return g_strdup(type->size == 2 ? "CL_HALF_FLOAT" : "CL_FLOAT");
  return g_strdup_printf("CL_%s_INT%u",
                         image->normalized ? (type->kind == 'i' ? "SNORM" : "UNORM")
                                           : (type->kind == 'i' ? "SIGNED" : "UNSIGNED"),
                         (guint)type->size * 8);
}

/* The start of the call, up to the arguments that make_buffer() has too. */
static void
append_image(GString *code, const KsPlanBuffer *image)
{
  g_autoptr(json_t) description = ks_fill_describe_image(image);
  g_autofree char *channel_type = dup_channel_type(image);
  const char *type = ks_json_get_text(description, "type");
  gsize region[3];

  for (gsize axis = 0; axis < 3; axis++)
    region[axis] = json_integer_value(json_array_get(json_object_get(description, "size"), axis));

  /* "image2d_array_t" is CL_MEM_OBJECT_IMAGE2D_ARRAY. */
  g_autofree char *kind = g_ascii_strup(type, (gssize)strlen(type) - 2);
  g_string_append_printf(code,
                         "make_image(\n      (cl_image_format){CL_%.*s, %s}, CL_MEM_OBJECT_%s,\n"
                         "      (size_t[]){",
                         (int)image->lanes, "RGBA", channel_type, kind);
  ks_c_append_sizes(code, region, 3);
  g_string_append(code, "}, ");
}

static void
add_memory(KsHostCode *code, const KsCapturedBuffer *buffer)
{
  const KsPlanBuffer *planned = buffer->planned;
  g_autofree char *shape = ks_host_describe_buffer(planned);
  g_autofree char *file = buffer->input != NULL
                              ? g_strdup_printf("\"data/" KS_INPUT_FILE "\"", buffer->word)
                              : g_strdup("NULL");

  g_string_append_printf(code->objects, "  Memory mem_%s = ", buffer->word);
  if (planned->param->kind == KS_PARAM_IMAGE)
    append_image(code->objects, planned);
  else
    g_string_append(code->objects, "make_buffer(");
  g_string_append_printf(code->objects, "%" G_GSIZE_FORMAT ", %s); /* %s */\n", planned->bytes,
                         file, shape);
  g_string_append_printf(code->releases,
                         "  check(clReleaseMemObject(mem_%s.handle), \"clReleaseMemObject\");\n",
                         buffer->word);
}

/* Devices may round a fraction to either of the two integers beside it. */
static void
append_field(GString *code, const KsField *field, gboolean may_round)
{
  const KsDtypeInfo *type = ks_dtype_info(field->dtype);
  g_autofree char *name = ks_c_remark(field->name);

  g_string_append_printf(code, "    {%s, .size = %u, .lanes = %u, .offset = %u, .tolerance = %s},",
                         type->kind == 'f'   ? ".kind = FLOATING"
                         : type->kind == 'i' ? ".kind = SIGNED"
                                             : ".kind = UNSIGNED",
                         (guint)type->size, field->lanes, (guint)field->offset,
                         type->kind == 'f' ? "TOLERANCE"
                         : may_round       ? "1"
                                           : "0");
  g_string_append_printf(code, *name != '\0' ? " /* %s */\n" : "%s\n", name);
}

static void
add_check(KsHostCode *code, const KsCapturedBuffer *buffer, double tolerance)
{
  const KsPlanBuffer *planned = buffer->planned;
  g_autofree char *name = ks_c_string(planned->name);
  const char *word = buffer->word;

  g_string_append_printf(code->tables, "static const Field fields_%s[] = {\n", word);
  if (planned->param->is_struct) {
    ks_foreach (KsField, field, planned->param->fields)
      append_field(code->tables, field, FALSE);
  } else {
    append_field(code->tables, &(KsField){"", planned->dtype, planned->lanes, 0},
                 planned->normalized && tolerance > 0);
  }
  g_string_append(code->tables, "};\n\n");
  g_string_append_printf(
      code->checks,
      "  matches &= check_output(%s, mem_%s, \"output-%s.raw\", \"data/" KS_EXPECTED_FILE "\",\n"
      "                          %" G_GSIZE_FORMAT ", fields_%s, COUNT(fields_%s));\n",
      name, word, word, word, planned->element, word, word);
}

void
ks_host_code_init(KsHostCode *code, const KsCapture *capture)
{
  *code = (KsHostCode){g_string_new(NULL), g_string_new(NULL), g_string_new(NULL),
                       g_string_new(NULL), g_string_new(NULL)};
  ks_foreach (KsCapturedBuffer, buffer, capture->buffers) {
    add_memory(code, buffer);
    if (buffer->expected != NULL)
      add_check(code, buffer, capture->plan->tolerance);
  }
  ks_host_code_add_steps(code, capture);
}

void
ks_host_code_clear(KsHostCode *code)
{
  GString *parts[] = {code->tables, code->objects, code->steps, code->checks, code->releases};

  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
    g_string_free(parts[i], TRUE);
}
