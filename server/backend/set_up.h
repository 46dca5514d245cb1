// What the runtime asks of a set-up: work on the host, before a replay, that makes inputs for the
// program from a sparse matrix. The set-ups themselves are in server/ops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "server/backend/workshop.h"
#include "server/compiler/ir/array/library_call.h"
#include "server/compiler/ir/types.h"

namespace reprise {

// Compressed rows on the host.
template <typename T>
struct Csr {
  explicit Csr(Workshop& shop, int64_t width = 0)
      : width(width), offsets(1, 0, &shop), columns(&shop), values(&shop) {}
  int64_t height() const { return std::ssize(offsets) - 1; }

  int64_t width;
  Charged<int32_t> offsets;
  Charged<int32_t> columns;
  Charged<T> values;
};

struct SetUpInput {
  // Square, as the client gave it. If it is complex, each entry has two values.
  Csr<double> matrix;
  bool complex;
  bool transposed;        // its transpose is meant
  Charged<double> dense;  // whole rows, as many as the matrix has; or nothing
  bool gpu;
};

// All names follow that of the set-up and a dot. The bytes are only copied.
class SetUpResults {
 public:
  virtual ~SetUpResults() = default;
  virtual void AddNumber(const std::string& name, int64_t number) = 0;
  virtual void AddArray(const std::string& name, ElementType type,
                        const std::vector<int64_t>& shape, std::span<const std::byte> values) = 0;
  virtual void AddMatrix(const std::string& name, ElementType type, int64_t width,
                         std::span<const int32_t> offsets, std::span<const int32_t> columns,
                         std::span<const std::byte> values) = 0;
};

// Serves one pattern, and may keep what follows from that.
class SetUpTask {
 public:
  virtual ~SetUpTask() = default;
  // The results do not depend on earlier runs. No values of the matrix make it fail, since the
  // client may still replace them. Throws WorkFailure.
  virtual void Run(SetUpInput input, SetUpResults& results) = 0;
};

// The callee of every SetUp that a program has.
class SetUpOperation : public Callee {
 public:
  virtual std::unique_ptr<SetUpTask> NewTask(Workshop& shop) const = 0;
};

}  // namespace reprise
