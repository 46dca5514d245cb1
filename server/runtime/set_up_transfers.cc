#include "server/runtime/set_up_transfers.h"

#include <algorithm>
#include <cstring>

#include "server/base/status.h"

namespace reprise {
namespace {

template <typename T>
Charged<T> Fetch(Queue& queue, Workshop& shop, const Allocation& memory) {
  Charged<T> items(memory.bytes / sizeof(T), &shop);
  Must(queue.Read(memory.address, std::as_writable_bytes(std::span(items))));
  return items;
}

}  // namespace

Charged<double> DownloadValues(Queue& queue, Workshop& shop, const Buffer& buffer) {
  const Type type = buffer.type().type;
  if (type == Type::kF64) return Fetch<double>(queue, shop, buffer.values());
  const Charged<std::byte> bytes = Fetch<std::byte>(queue, shop, buffer.values());
  const size_t size = SizeOf(type);
  Charged<double> values(bytes.size() / size, &shop);
  shop.ForEachPart(values.size(), [&](int64_t begin, int64_t end, int) {
    for (int64_t k = begin; k < end; ++k) {
      uint64_t bits = 0;
      std::memcpy(&bits, &bytes[k * size], size);
      values[k] =
          std::visit([](auto number) { return static_cast<double>(number); }, Decode(bits, type));
    }
  });
  return values;
}

void DownloadPattern(Queue& queue, Workshop& shop, const SparsePattern& pattern,
                     Csr<double>& matrix) {
  if (std::max(pattern.nonzeros(), matrix.width) >= INT32_MAX / 2)
    throw WorkFailure{Invalid("the matrix has more rows or entries than the limit of 2^30")};
  const auto indices = [&](const Allocation& memory) {
    if (!pattern.wide()) return Fetch<int32_t>(queue, shop, memory);
    const Charged<int64_t> wide = Fetch<int64_t>(queue, shop, memory);
    return Charged<int32_t>(wide.begin(), wide.end(), &shop);
  };
  matrix.offsets = indices(*pattern.rows().offsets);
  matrix.columns = indices(*pattern.rows().columns);
}

std::shared_ptr<Buffer> NewMatrix(Queue& queue, ElementType type, int64_t width,
                                  std::span<const int32_t> offsets,
                                  std::span<const int32_t> columns) {
  std::shared_ptr<Buffer> buffer = Must(Buffer::Create(
      queue, type, {std::ssize(offsets) - 1, width}, PatternFormat{std::ssize(columns)}));
  Must(buffer->pattern()->Append(Part::kOffsets, 0, std::as_bytes(offsets)));
  Must(buffer->pattern()->Append(Part::kColumns, 0, std::as_bytes(columns)));
  Must(buffer->pattern()->Seal(queue));
  return buffer;
}

}  // namespace reprise
