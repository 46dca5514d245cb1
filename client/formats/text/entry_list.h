// A sparse matrix as a table with a row for each entry: ROW COLUMN, or ROW COLUMN VALUE.
#pragma once

#include "client/formats/array.h"
#include "client/formats/declaration.h"
#include "client/formats/text/selector.h"
#include "client/formats/text/table.h"

namespace reprise::formats {

// Before its first row: whether the table is a list, since the selector says so or since it could
// not be the declared matrix itself.
bool MustBeEntryList(const Table& table, const Selector& selector, const Declaration& declared);

// Whether a dense matrix could as well be a list.
bool CouldBeEntryList(const Array& dense);

// The matrix is as large as its indices need, and square if it is declared so.
Array ReadEntryList(Table& table, const Selector& selector, const Declaration& declared);

}  // namespace reprise::formats
