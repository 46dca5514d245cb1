#include "client/formats/archives/sparse_npz.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/formats/archives/unpack.h"
#include "client/formats/coordinates.h"
#include "client/formats/npy.h"

namespace reprise::formats {
namespace {

// The arrays of the archive. Those of indices have been read, but not checked.
class NpzParts {
 public:
  NpzParts(InputFile& file, const Values& like, bool open) : file_(file) {
    constexpr std::string_view kIndexed[] = {"shape.npy", "indptr.npy", "indices.npy",
                                             "row.npy",   "col.npy",    "offsets.npy"};
    Archive archive(file);
    while (const std::optional<std::string> name = archive.Next()) {
      InputFile member = archive.Open(absl::StrCat(file.name(), "#", Printable(*name)));
      if (name == "format.npy") format_ = ReadNpyString(member);
      if (name == "data.npy") data_ = ReadNpy(member, like, open);
      if (std::ranges::count(kIndexed, *name) > 0) {
        indices_[*name] = std::get<Indices>(ReadNpy(member, Indices()).values);
      }
    }
    shape_ = Part("shape.npy");
    if (shape_.size() != 2 || std::ranges::min(shape_) < 0 ||
        std::ranges::max(shape_) > kMaxCoordinateExtent) {
      file.Fail("expected a matrix of less than 2^32 rows and columns");
    }
    Require(!data_.shape.empty(), "data.npy");
  }

  const Shape& shape() const { return shape_; }
  const Array& data() const { return data_; }

  template <typename T>
  void AddTo(Coordinates<T>& entries) const {
    const auto& values = std::get<std::vector<T>>(data_.values);
    const auto add = [&](int64_t row, int64_t column, int64_t k) {
      entries.Add(row, column, values[k]);
    };
    if (format_ == "coo") return VisitCoordinates(add);
    if (format_ == "csr" || format_ == "csc" || format_ == "bsr") return VisitCompressed(add);
    if (format_ != "dia") file_.Fail("unknown sparse format " + Quote(format_));
    // A diagonal is stored whole, so its zeros are no entries.
    VisitDiagonals([&](int64_t row, int64_t column, int64_t k) {
      if (values[k] != T{}) add(row, column, k);
    });
  }

 private:
  using Indices = std::vector<int64_t>;

  void Require(bool holds, std::string_view part) const {
    if (!holds) file_.Fail(absl::StrCat(part, " does not fit the rest of the sparse matrix"));
  }

  const Indices& Part(const std::string& name) const {
    if (!indices_.contains(name)) file_.Fail("the sparse matrix has no " + name);
    return indices_.at(name);
  }

  // One index below `extent` for each item of the data.
  const Indices& Positions(const std::string& name, int64_t extent) const {
    const Indices& part = Part(name);
    Require(std::ssize(part) == data_.shape[0] &&
                std::ranges::all_of(part, [&](int64_t i) { return i >= 0 && i < extent; }),
            name);
    return part;
  }

  // These call `visit` with each entry's row, column, and position in the data.
  template <typename Visit>
  void VisitCoordinates(const Visit& visit) const {
    Require(data_.shape.size() == 1, "data.npy");
    const Indices &rows = Positions("row.npy", shape_[0]),
                  &columns = Positions("col.npy", shape_[1]);
    for (int64_t k = 0; k < std::ssize(rows); ++k) visit(rows[k], columns[k], k);
  }

  // CSR is BSR with blocks of 1 by 1, and CSC is its transpose.
  template <typename Visit>
  void VisitCompressed(const Visit& visit) const {
    const bool blocks = format_ == "bsr", by_columns = format_ == "csc";
    Require(data_.shape.size() == (blocks ? 3 : 1), "data.npy");
    const int64_t height = blocks ? data_.shape[1] : 1, width = blocks ? data_.shape[2] : 1;
    Require(height > 0 && width > 0 && shape_[0] % height == 0 && shape_[1] % width == 0,
            "data.npy");
    const int64_t lines = shape_[by_columns ? 1 : 0] / height;
    const Indices& indices = Positions("indices.npy", shape_[by_columns ? 0 : 1] / width);
    const Indices& offsets = Part("indptr.npy");
    Require(std::ssize(offsets) == lines + 1 && offsets[0] == 0 &&
                std::ranges::is_sorted(offsets) && offsets.back() <= std::ssize(indices),
            "indptr.npy");
    for (int64_t line = 0, k = 0; line < lines; ++line) {
      for (int64_t item = offsets[line]; item < offsets[line + 1]; ++item) {
        for (int64_t within = 0; within < height * width; ++within, ++k) {
          const int64_t i = line * height + within / width;
          const int64_t j = indices[item] * width + within % width;
          visit(by_columns ? j : i, by_columns ? i : j, k);
        }
      }
    }
  }

  // Element j of a diagonal is in column j.
  template <typename Visit>
  void VisitDiagonals(const Visit& visit) const {
    const Indices& offsets = Part("offsets.npy");
    Require(data_.shape.size() == 2 && data_.shape[0] == std::ssize(offsets), "data.npy");
    const int64_t length = data_.shape[1];
    for (int64_t d = 0; d < std::ssize(offsets); ++d) {
      const int64_t offset = std::clamp(offsets[d], -shape_[0], shape_[1]);
      const int64_t end = std::min({length, shape_[1], shape_[0] + offset});
      for (int64_t j = std::max<int64_t>(0, offset); j < end; ++j) {
        visit(j - offset, j, d * length + j);
      }
    }
  }

  const InputFile& file_;
  std::string format_;
  Shape shape_;
  Array data_;
  std::map<std::string, Indices> indices_;
};

}  // namespace

bool IsSparseNpz(const std::vector<std::string>& members) {
  return std::ranges::all_of(
      std::initializer_list<const char*>{"format.npy", "shape.npy", "data.npy"},
      [&](const char* name) { return std::ranges::count(members, name) == 1; });
}

Array ReadSparseNpz(InputFile& file, const Values& like, bool open) {
  std::optional<NpzParts> parts(std::in_place, file, like, open);
  const bool boolean = parts->data().boolean;
  const auto read = [&]<typename T>(const std::vector<T>&) {
    Coordinates<T> entries(file);
    parts->AddTo(entries);
    const Shape shape = parts->shape();
    parts.reset();
    return std::move(entries).ToCsr(shape[0], shape[1]);
  };
  Array matrix = std::visit(read, parts->data().values);
  matrix.boolean = boolean;
  return matrix;
}

}  // namespace reprise::formats
