#include "base/gzip.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <new>

namespace xtopo {

std::optional<std::string> gunzip(std::string_view bytes, std::size_t limit) {
  constexpr int kExpectGzipHeader = 16;
  std::string text(limit, '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(text.data());
  stream.avail_out = text.size();
  if (inflateInit2(&stream, MAX_WBITS + kExpectGzipHeader) != Z_OK) throw std::bad_alloc();
  const bool complete = inflate(&stream, Z_FINISH) == Z_STREAM_END;
  text.resize(stream.total_out);
  inflateEnd(&stream);
  if (!complete) return {};
  return text;
}

}  // namespace xtopo
