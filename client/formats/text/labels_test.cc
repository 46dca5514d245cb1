#include <gmock/gmock.h>

#include "client/formats/test_files.h"

namespace reprise::formats {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using LabelsTest = FileTest;

TEST_F(LabelsTest, AFrameIsReadWithoutItsLabels) {
  for (const char* text : {
           ",0,1\n0,3.0,-1.0\n1,0.5,2.0\n",
           ",x,y\nleft,3,-1\nright,0.5,2\n",
           ",x,y\n\"two\nlines\",3,-1\nright,0.5,2\n",
           "\t0\t1\n7\t3\t-1\n9\t0.5\t2\n",
           ";x;y\n2024-01-01 12:00;3;-1\n2024-01-02 12:00;0,5;2\n",
           ",,x,y\na,0,3,-1\na,1,0.5,2\n",
           ",Unnamed: 0,x,y\n0,0,3,-1\n1,1,0.5,2\n",
           "\"\",\"V1\",\"V2\"\n\"1\",3,-1\n\"2\",0.5,2\n",
           "\"V1\" \"V2\"\n\"1\" 3 -1\n\"2\" 0.5 2\n",
           "\"mpg\" \"cyl\"\n\"Fiat 128\" 3 -1\n\"Volvo 142E\" 0.5 2\n",
       }) {
    EXPECT_EQ(Read("t.csv", text, Dense<double>(2)), DenseArray({2, 2}, {3, -1, 0.5, 2})) << text;
  }
  for (const char* text :
       {",0\n0,1.5\n1,2\n", "\t0\n0\t1.5\n1\t2\n", "\"x\"\n\"1\" 1.5\n\"2\" 2\n"}) {
    EXPECT_EQ(Read("t.csv", text, Dense<double>(1)), DenseArray({2}, {1.5, 2})) << text;
  }
}

TEST_F(LabelsTest, AHeaderOfNumbersIsAmbiguous) {
  const std::string text = "0,1\n101,98\n99,-93\n";
  EXPECT_EQ(Refusal("t.csv", text, Dense<double>(2)),
            "t.csv:1: this row may be a header that numbers the columns, as pandas writes; give "
            "t.csv#header if it is, or t.csv#all if it is data");
  EXPECT_EQ(Read("t.csv#header", text, Dense<double>(2)), DenseArray({2, 2}, {101, 98, 99, -93}));
  EXPECT_EQ(Read("t.csv#all", text, Dense<double>(2)),
            DenseArray({3, 2}, {0, 1, 101, 98, 99, -93}));
  EXPECT_THAT(Refusal("t.csv#1", text, Dense<double>(1)), HasSubstr("t.csv#header,1 if it is"));
  EXPECT_EQ(Read("t.csv#header,1", text, Dense<double>(1)), DenseArray({2}, {98, -93}));

  EXPECT_THAT(Refusal("t.csv", "0\n1.5\n2.0\n", Dense<double>(1)), HasSubstr("t.csv#header"));
  EXPECT_EQ(Read("t.csv#header", "0\n1.5\n2.0\n", Dense<double>(1)), DenseArray({2}, {1.5, 2}));
  const std::string years = "land,2020,2021\nFR,5,7\n";
  EXPECT_THAT(Refusal("t.csv#1-", years, Dense<double>(2)), HasSubstr("t.csv#header,1-"));
  EXPECT_EQ(Read("t.csv#header,2021", years, Dense<double>(1)), DenseArray({1}, {7}));
  EXPECT_EQ(Read("t.csv#header", "x,y\n5,7\n", Dense<double>(2)), DenseArray({1, 2}, {5, 7}));
}

TEST_F(LabelsTest, AnIndexWithoutAHeaderIsAmbiguous) {
  for (const char* text : {"0,3.5,4\n1,5.0,6\n", "0 3.5 4\n1 5.0 6\n", "a b\n7 3.5 4\n3 5 6\n",
                           "a,b\n0,3.5,4\n9,5,6\n", "\"3\" 3.5 4\n\"7\" 5 6\n",
                           "\"1\" 3.5 4\n\"2\" 5 6\n", "V1 V2\n1 3.5 4\n2 5 6\n"}) {
    EXPECT_THAT(Refusal("t.csv", text, Dense<double>(2)),
                HasSubstr("the first column may number the rows, as pandas and R write; give "
                          "t.csv#1- if it does, or t.csv#all if it is data"));
    EXPECT_EQ(Read("t.csv#1-", text, Dense<double>(2)), DenseArray({2, 2}, {3.5, 4, 5, 6}));
    EXPECT_EQ(Read("t.csv#all", text, Dense<double>(2)).shape, (Shape{2, 3}));
  }
}

TEST_F(LabelsTest, RowNamesAreDistinctWholeNumbers) {
  for (const char* text : {"a b\n3 1 2\n7 1 2\n3 1 2\n", "a b\n3 1 2\n-7 1 2\n4 1 2\n",
                           "a b\n3 1 2\n7.5 1 2\n4 1 2\n"}) {
    EXPECT_EQ(Read("t.txt", text, Dense<double>(2)).shape, (Shape{3, 3})) << text;
  }
  EXPECT_THAT(Refusal("t.txt", "a b\n3 1.5 2\n", Dense<double>(2)), HasSubstr("t.txt#1-"));
}

TEST_F(LabelsTest, AQuotedRowAbovePlainNumbersIsAHeader) {
  const std::string years = "\"2020\",\"2021\"\n1.5,2\n3,4\n";
  for (const std::string& text :
       std::vector<std::string>{years, "Sales by year\n" + years, "\"a\";\"2021\"\n1,5;2\n3;4\n",
                                "\"\",\"2020\",\"2021\"\n\"1\",1.5,2\n\"2\",3,4\n",
                                "\"2020\" \"2021\"\n\"5\" 1.5 2\n\"2\" 3 4\n"}) {
    for (const char* name : {"t.csv", "t.csv#header", "t.csv#0,2021"}) {
      EXPECT_EQ(Read(name, text, Dense<double>(2)), DenseArray({2, 2}, {1.5, 2, 3, 4})) << text;
    }
  }
  EXPECT_EQ(Read("t.csv#all", years, Dense<double>(2)).shape, (Shape{3, 2}));
  for (const char* text :
       {"\"1,5\",\"2,5\"\n3,4\n", "\"nan\",\"nan\"\n3,4\n", "\"1\",\"2\"\n\"3\",\"4\"\n"}) {
    EXPECT_EQ(Read("t.csv", text, Dense<double>(2)).shape, (Shape{2, 2})) << text;
  }
  EXPECT_THAT(Refusal("t.csv#1-", "\"1\",,\n\"2\",3,4\n", Dense<double>(2)), StartsWith("t.csv:"));
}

// Earlier versions wrote the shortest text of each number, and never marked the first.
TEST_F(LabelsTest, UnmarkedOutputsOpenUnlessPandasCouldHaveWrittenThem) {
  const std::pair<std::string, Shape> plain[] = {{"0,0\n1,0.5\n2,1\n3,1.5\n", {4, 2}},
                                                 {"0,1,2\n0.5,1,1.5\n1,1.5,2\n", {3, 3}},
                                                 {"0,0.5\n1,nan\n2,1e-05\n", {3, 2}},
                                                 {"0\n1e+20\nnan\n", {3, 1}},
                                                 {"0\t0\n1\t0.5\n", {2, 2}},
                                                 {"0,1\n-nan,2\n", {2, 2}},
                                                 {"0,3\n1,inf\n", {2, 2}},
                                                 {"0\n1\n2\n", {3, 1}}};
  for (const auto& [text, shape] : plain) {
    EXPECT_EQ(Read("t.csv", text, Dense<double>(2)).shape, shape) << text;
  }
  const std::pair<std::string, Array> doubtful[] = {
      {"0,0\n1,1\n2,4\n", DenseArray({3, 2}, {0, 0, 1, 1, 2, 4})},
      {"0\t0.5\n1\t1.5\n", DenseArray({2, 2}, {0, 0.5, 1, 1.5})},
      {"0,1\n0.5,7\n", DenseArray({2, 2}, {0, 1, 0.5, 7})},
      {"0\n0.5\n1e+20\n", DenseArray({3, 1}, {0, 0.5, 1e20})}};
  for (const auto& [text, array] : doubtful) {
    EXPECT_THAT(Refusal("t.csv", text, Dense<double>(2)), HasSubstr("t.csv#all if it is data"));
    EXPECT_EQ(Read("t.csv#all", text, Dense<double>(2)), array) << text;
  }
}

TEST_F(LabelsTest, AdviceLeadsWithDecimalCommas) {
  for (const char* text :
       {"x\n0,5\n1,5\n2,5\n", "x\n3,5E-03\n1,25E-02\n", "x\n-3,5E-03\n1,25\n", "0,5\n1,5\n",
        "0,1\n0,2\n", "x\n1.234,5\n7,5\n", "x\n-1,5\n", "x\n1,5 kg\n2,5 kg\n"}) {
    const std::string message = Refusal("t.csv", text, Dense<double>(1));
    EXPECT_THAT(message.substr(0, message.find('#')), HasSubstr(" decimal, write ")) << text;
  }
  for (const char* text : {"x,y\n3,5\n1,25\n", "3, 5\n1, 25\n", "3,-5\n1,25\n"}) {
    EXPECT_THAT(Refusal("t.csv", text, Dense<double>(1)), HasSubstr("); choose a column")) << text;
  }
}

TEST_F(LabelsTest, AChosenColumnLosesNoEmptyRow) {
  for (const char* text : {"a,b\n1.5,2.5\n,\n3.5,4.5\n", "a\tb\n1.5\t2.5\n\t\n3.5\t4.5\n",
                           "a,b\n1.5,2.5\n\"\",\"\"\n3.5,4.5\n", "Run\na,b\n,\n3.5,4.5\n"}) {
    EXPECT_THAT(Refusal("t.csv#b", text, Dense<double>(1)),
                StartsWith("t.csv:3: this row's cells are empty"));
  }
  EXPECT_EQ(Read("t.csv#b", ",\na,b\n1.5,2.5\n\n#,\n3.5,4.5\n,\n", Dense<double>(1)),
            DenseArray({2}, {2.5, 4.5}));
}

TEST_F(LabelsTest, WhatPandasDoesNotWriteIsData) {
  for (const char* text : {"0 1\n1 5\n", "t,y\n0,1\n1,5\n", "# t,y\n0,1\n1,5\n", "0.0,1\n1,5\n"}) {
    EXPECT_EQ(Read("t.txt", text, Dense<double>(2)), DenseArray({2, 2}, {0, 1, 1, 5})) << text;
  }
  EXPECT_EQ(Read("t.csv", "0\n1.5\n2\n", Dense<double>(1)), DenseArray({3}, {0, 1.5, 2}));
  EXPECT_EQ(Read("t.txt", "0\n1.5\n", Dense<double>(1)), DenseArray({2}, {0, 1.5}));
}

TEST_F(LabelsTest, WhatIsWrittenIsNeverAmbiguous) {
  for (const Array& array :
       {DenseArray({2, 2}, {0, 1, 7, 8}), DenseArray({2, 2}, {0, 7, 1, 8}),
        DenseArray({2, 1}, {0, 1.5}), DenseArray<int32_t>({2, 2}, {0, 1, 7, 8})}) {
    for (const char* name : {"t.csv", "t.tsv", "t.txt"}) {
      WriteArray(Path(name), array);
      EXPECT_EQ(ReadArray(Path(name), {array.values, 2}), array);
    }
  }
}

TEST_F(LabelsTest, ColumnsAreChosenByNameOrNumber) {
  const std::string text =
      "Flowers of 1936\nlength,sepal width,kind,n\n5.1,3.5,setosa,1\n7,3,\"a, #b\",\n";
  EXPECT_THAT(Refusal("t.csv", text, Dense<double>(2)),
              HasSubstr("choose the others with t.csv#0-1,3"));
  for (const char* name : {"t.csv#0-1", "t.csv#length, sepal width", "t.csv#0,1"}) {
    EXPECT_EQ(Read(name, text, Dense<double>(2)), DenseArray({2, 2}, {5.1, 3.5, 7, 3})) << name;
  }
  EXPECT_EQ(Read("t.csv#1,0", text, Dense<double>(2)), DenseArray({2, 2}, {3.5, 5.1, 3, 7}));
  EXPECT_THAT(Refusal("t.csv#n", text, Dense<double>(1)), StartsWith("t.csv:4: a cell is empty"));
  EXPECT_EQ(Refusal("t.csv#2-4", text, Dense<double>(2)),
            "t.csv: the table has no column \"2-4\"; its columns are 0 to 3, named \"length\", "
            "\"sepal width\", \"kind\", \"n\"");
  EXPECT_EQ(Read("t.csv#0", ",x,y\n4,5,6\n", Dense<double>(1)), DenseArray({1}, {5}));
  EXPECT_EQ(Read("t.txt#y", "# x y\n5 6\n", Dense<double>(1)), DenseArray({1}, {6}));
  EXPECT_THAT(Refusal("t.csv#x", "x,x\n5,6\n", Dense<double>(1)),
              HasSubstr("more than one column"));
  EXPECT_THAT(Refusal("t.csv#header,1", "1,2\n5,6\n", Dense<double>(1)), HasSubstr("t.csv#0-0"));
}

TEST_F(LabelsTest, NoLabelledRowIsLostOrAdded) {
  for (const char* text : {"k,x,y\na,,\nb,2,3\nc,4,5\n", "a,1,\nb,2,3\nc,4,5\n", "a,NA,NA\nb,2,3\n",
                           "a,1,5\nb,2,6\nc,3,7\nsum,24\n", "k,x,y\nDoe, J,1,5\nb,2,6\nc,3,7\n",
                           "a,1,5\nb,2,6\nTotal,3,11\n"}) {
    EXPECT_THAT(Refusal("t.csv#1-2", text, Dense<double>(2)), StartsWith("t.csv:")) << text;
  }
}

TEST_F(LabelsTest, AHashInAFilesNameIsNoSelector) {
  std::ofstream(Path("run#1.csv")) << "5,6\n";
  EXPECT_EQ(ReadArray(Path("run#1.csv"), Dense<double>(1)), DenseArray({2}, {5, 6}));
  EXPECT_EQ(ReadArray(Path("run#1.csv#1"), Dense<double>(1)), DenseArray({1}, {6}));
  EXPECT_THAT(Refusal("a.npy#1", Npy("'|u1'", "()", "\1"), Dense<double>(0)),
              StartsWith("a.npy: #1 chooses from an archive or a table"));
}

}  // namespace
}  // namespace reprise::formats
