#include "model/archive.h"

#include "model/error.h"

#include <zstd.h>

#include <memory>

namespace dp {

std::string packBytes(std::string_view plain) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  packed.resize(
      ZSTD_compress2(context.get(), packed.data(), packed.size(), plain.data(), plain.size()));
  return packed;
}

std::string unpackBytes(std::string_view packed) {
  constexpr unsigned long long kMaxUnpackedBytes = 1ULL << 30U;
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kMaxUnpackedBytes) throw Error("it was not written by dp-hybrid");
  std::string plain(size, '\0');
  const auto result = ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size());
  if (ZSTD_isError(result) != 0) throw Error("it is damaged ({})", ZSTD_getErrorName(result));
  return plain;
}

} // namespace dp
