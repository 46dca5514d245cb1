#include <gmock/gmock.h>

#include "client/formats/test_files.h"

namespace reprise::formats {
namespace {

using testing::HasSubstr;
using EntryListTest = FileTest;

template <typename T = double>
Declaration Shaped(const std::string& rows, const std::string& columns) {
  return {std::vector<T>(), 2, true, {rows, columns}};
}

TEST_F(EntryListTest, ReadsEdges) {
  const Array links{{4, 4}, std::vector<double>(5, 1), Pattern{{0, 1, 2, 4, 5}, {1, 2, 0, 3, 0}}};
  for (const char* text :
       {"# Nodes: 4 Edges: 5\n# FromNodeId\tToNodeId\n0\t1\n1\t2\n2\t0\n2\t3\n3\t0\n",
        "source,target\n1,2\n2,3\n3,1\n3,4\n4,1\n"}) {
    EXPECT_EQ(Read("t.txt", text, Shaped("n", "n")), links) << text;
  }
}

TEST_F(EntryListTest, ReadsTriplets) {
  const Array matrix{{3, 3}, std::vector<double>{3, -1.5, 2}, Pattern{{0, 2, 3, 3}, {0, 2, 1}}};
  for (const char* text : {"1 1 3\n2 2 1\n1 3 -1.5\n2 2 1\n", "0 0 3\n1 1 1\n0 2 -1.5\n1 1 1\n",
                           "1.0e+00 1.0e+00 3\n2 2 1\n1 3.0e+00 -1.5\n2 2 1\n"}) {
    EXPECT_EQ(Read("t.dat", text, Shaped("n", "n")), matrix) << text;
  }
  EXPECT_EQ(Read("t.dat", "1 2 5\n", Shaped("4", "6")).shape, (Shape{4, 6}));
}

TEST_F(EntryListTest, AnIndexDoesNotPassThroughTheElementType) {
  EXPECT_EQ(Read("t.txt#from0", "0 16777217 1\n", Shaped<float>("m", "n")).pattern->columns,
            std::vector<int64_t>{16777217});
}

TEST_F(EntryListTest, RefusesWhatCouldAsWellBeDense) {
  const std::string three = "1 1 5\n2 2 6\n3 3 7\n", four = three + "3 9 1\n";
  EXPECT_EQ(Refusal("t.txt", three, Shaped("n", "n")),
            "t.txt: this may be a matrix of 3 by 3 or a list of entries; give t.txt#all for the "
            "matrix, or t.txt#from0 or t.txt#from1 for a list with such indices");
  EXPECT_THAT(Refusal("t.txt", four, Shaped("m", "n")), HasSubstr("a matrix of 4 by 3 or a list"));
  EXPECT_EQ(Read("t.txt#all", four, Shaped("m", "n")).shape, (Shape{4, 3}));
  EXPECT_EQ(Read("t.txt#from0", four, Shaped("m", "n")).shape, (Shape{4, 10}));
  EXPECT_EQ(ToDense(Read("t.txt#from1", three, Shaped("n", "n"))),
            DenseArray({3, 3}, {5, 0, 0, 0, 6, 0, 0, 0, 7}));
}

TEST_F(EntryListTest, ASmallMatrixStaysOne) {
  for (const char* text : {"4 1\n1 3\n", "2 -1\n-1 2\n", "2 1 0\n1 2 1\n0 1 2\n", "1.5 1\n1 2\n"}) {
    EXPECT_EQ(ToDense(Read("t.txt", text, Shaped("n", "n"))),
              Read("t.txt", text, Dense<double>(2)));
  }
}

TEST_F(EntryListTest, RefusalsNameTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"3 4\n4 5\n5 3\n", "t.txt: the lowest index is 3; give t.txt#from0 or t.txt#from1"},
      {"1 2\n2 0.5\n3 1\n", "t.txt:2: \"0.5\" is not an index from 0"},
      {"0 4294967295\n", "t.txt:1: \"4294967295\" is not an index"},
      {"3 3 3\n1 1 5\n2 2 6\n3 3 7\n", "t.txt:1: this row may give the size and the number of"},
      {"3 2\n1 2\n2 3\n", "t.txt:1: this row may give the size and the number of"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(Refusal("t.txt", text, Shaped("n", "n")), testing::StartsWith(cause));
  }
  EXPECT_THAT(Refusal("t.txt#from1", "0 1\n", Shaped("n", "n")), HasSubstr("not an index from 1"));
  EXPECT_THAT(Refusal("t.txt#from1", "1 1\n", Dense<double>(2)), HasSubstr("need a sparse buffer"));
}

}  // namespace
}  // namespace reprise::formats
