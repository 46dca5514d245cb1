// Arrays as they were after one pass of a loop, or between two replays.
#pragma once

#include <reprise/reprise.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <reprise/array.hpp>
#include <reprise/error.hpp>
#include <reprise/result.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace reprise {
inline namespace cxx4 {

struct SnapshotArray {
  std::string name;
  std::vector<int64_t> shape;  // Of a sparse matrix's values: one axis.
  View values;                 // Row-major.

  // A copy. T must be its type.
  template <typename T>
  std::vector<T> As() const {
    if (TypeOf<T>() != values.type())
      throw Error(Code::kInvalidArgument, "\"" + name + "\" holds " + Name(values.type()));
    const T* first = static_cast<const T*>(values.data());
    return {first, first + values.size()};
  }
};

// The values of one that is given to a callback are valid during the call. Those of any other live
// as long as it does.
class Snapshot {
 public:
  explicit Snapshot(std::shared_ptr<const reprise_snapshot> from)
      : loop(from->loop),
        iteration(from->iteration),
        outer_iterations(from->outer_iterations, from->outer_iterations + from->outer_count),
        occurrence(from->occurrence),
        interrupted(from->interrupted != 0),
        record_(std::move(from)) {
    for (size_t i = 0; i < record_->array_count; ++i) {
      const reprise_snapshot_array& each = *record_->arrays[i];
      arrays.push_back({each.name,
                        {each.shape, each.shape + each.rank},
                        {static_cast<Type>(each.type), each.data, each.count}});
    }
  }

  const SnapshotArray& array(std::string_view name) const {
    return detail::Named(arrays, name, "array");
  }

  std::vector<SnapshotArray> arrays;  // In the order of the names.
  std::string loop;                   // Empty between replays.
  int64_t iteration;
  std::vector<int64_t> outer_iterations;  // Of the loops around it, outermost first.
  int occurrence;                         // Which of the loops that take snapshots it is, from 1.
  bool interrupted;                       // Between replays: as in ExecutableInfo.

 private:
  std::shared_ptr<const reprise_snapshot> record_;
};

namespace detail {

inline std::vector<const char*> ToC(const std::vector<std::string>& names) {
  std::vector<const char*> list;
  list.reserve(names.size());
  for (const std::string& name : names) list.push_back(name.c_str());
  return list;
}

}  // namespace detail
}  // namespace cxx4
}  // namespace reprise
