/* kernelscope-decoder: the worker that reads and writes users' data files. It is a program of its
 * own, so that its libraries cannot take the place of those that a driver brings. */
#include "formats/ks-formats.h"
#include "ipc/ks-channel.h"

static const KsOp ops[] = {
    {"load", ks_op_load},
    {"save", ks_op_save},
};

int
main(int argc, char **argv)
{
  return ks_channel_serve(ops, G_N_ELEMENTS(ops), argc, argv);
}
