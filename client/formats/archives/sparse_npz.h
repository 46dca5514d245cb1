// A sparse matrix as scipy.sparse.save_npz writes it: a zip archive of .npy files.
#pragma once

#include <string>
#include <vector>

#include "client/formats/array.h"
#include "client/formats/input_file.h"

namespace reprise::formats {

bool IsSparseNpz(const std::vector<std::string>& members);

// A sparse matrix with the element type of `like`, or with `open` its own, from CSR, CSC, COO, BSR
// or DIA.
Array ReadSparseNpz(InputFile& file, const Values& like, bool open);

}  // namespace reprise::formats
