#include "formats/dicom/ks-gdcm.h"

#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmTrace.h>
#include <gdcmTransferSyntax.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <sstream>

namespace
{

bool
silence()
{
  gdcm::Trace::DebugOff();
  gdcm::Trace::WarningOff();
  gdcm::Trace::ErrorOff();
  return true;
}

std::unique_ptr<gdcm::ImageCodec>
make_codec(KsCodec kind)
{
  if (kind == KS_CODEC_JPEG)
    return std::make_unique<gdcm::JPEGCodec>();
  if (kind == KS_CODEC_JPEG_LS)
    return std::make_unique<gdcm::JPEGLSCodec>();

  auto codec = std::make_unique<gdcm::JPEG2000Codec>();
  codec->SetNumberOfThreadsForDecompression(0); // frames are decoded side by side already
  return codec;
}

void
wrap(const KsPicture &picture, gdcm::DataElement &element)
{
  gdcm::Fragment fragment;

  fragment.SetByteValue(reinterpret_cast<const char *>(picture.stream),
                        static_cast<uint32_t>(picture.length));
  element.SetValue(*new gdcm::SequenceOfFragments); // which counts its references
  element.GetSequenceOfFragments()->AddFragment(fragment);
}

bool
decode(const KsPicture &picture, guint8 *pixels)
{
  auto codec = make_codec(picture.codec);
  std::istringstream stream(
      std::string(reinterpret_cast<const char *>(picture.stream), picture.length));
  gdcm::TransferSyntax syntax;

  // The stream's own header replaces this guess. The decoders abort where the two disagree.
  codec->SetNumberOfDimensions(2);
  codec->SetPixelFormat(gdcm::PixelFormat(picture.samples, picture.bits, picture.bits,
                                          static_cast<unsigned short>(picture.bits - 1)));
  if (!codec->GetHeaderInfo(stream, syntax) || codec->GetDimensions()[0] != picture.columns ||
      codec->GetDimensions()[1] != picture.rows ||
      codec->GetPixelFormat().GetSamplesPerPixel() != picture.samples)
    return false;

  gdcm::DataElement encoded(gdcm::Tag(0x7fe0, 0x0010)), decoded;
  wrap(picture, encoded);
  codec->SetPlanarConfiguration(0);
  if (!codec->Decode(encoded, decoded) || decoded.GetByteValue() == nullptr)
    return false;

  const char *values = decoded.GetByteValue()->GetPointer();
  size_t count = size_t{picture.rows} * picture.columns * picture.samples;
  size_t size = (codec->GetPixelFormat().GetBitsAllocated() + 7) / 8, wanted = picture.bits / 8;
  if (decoded.GetByteValue()->GetLength() < count * size)
    return false;
  if (size == wanted)
    std::memcpy(pixels, values, count * size);
  else if (size == 1 && wanted == 2)
    std::copy_n(reinterpret_cast<const guint8 *>(values), count,
                reinterpret_cast<guint16 *>(pixels));
  else
    return false;
  return true;
}

} // namespace

gboolean
ks_gdcm_decode(const KsPicture *picture, guint8 *pixels)
{
  static const bool silent = silence();

  try {
    return silent && decode(*picture, pixels);
  } catch (...) {
    return FALSE;
  }
}
