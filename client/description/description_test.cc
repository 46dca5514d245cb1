#include "client/description/description.h"

#include <string>
#include <utility>

#include "tests/harness/harness.h"

namespace reprise::client {
namespace {

using test::Fails;
using ::testing::IsSupersetOf;
using ::testing::Pair;

auto Parsing(const std::string& data, reprise_format format = REPRISE_FORMAT_TEXT) {
  return [=] { ParseDescription(data, format, "some/folder/g"); };
}

TEST(DescriptionTest, NotesTheLineOfEveryField) {
  const v1::LoadGraph load = ParseDescription(
      "buffers { name: 'u' shape: ['n',\n"
      "                            'n'] }\n"
      "nodes { compute: 'u += 1' }\n"
      "nodes {\n"
      "  loop {\n"
      "    until: 'iteration > 3'\n"
      "    nodes { compute: 'u *= 2' }\n"
      "} }\n",
      REPRISE_FORMAT_TEXT, "some/folder/g.txtpb");
  EXPECT_EQ(load.file(), "g.txtpb");
  EXPECT_THAT(load.lines(),
              IsSupersetOf({Pair("buffers[0].shape[1]", 2), Pair("nodes[0].compute", 3),
                            Pair("nodes[1]", 4), Pair("nodes[1].loop.until", 6),
                            Pair("nodes[1].loop.nodes[0].compute", 7)}));
}

TEST(DescriptionTest, RefusesAStringThatTheOneBeforeItWouldSwallow) {
  for (const char* swallowed : {"nodes { compute: 'y = x;  # start from x'\n 'y += 100' }",
                                "nodes { loop { until: 'a < 1  # small'\n 'and b < 1' } }",
                                "modules { cuda_source: 'x[0] = 1;  // first'\n 'x[1] = 2;' }"}) {
    EXPECT_THAT(Parsing(swallowed),
                test::Fails("g:2: this string would become part of the comment before it"));
  }
  EXPECT_THAT(Parsing("nodes { compute: 'for p in prange(n):\\n'\n"
                      "                 '  if p > 0: y[p] = 1;'\n"
                      "                 '  z[p] = 2' }"),
              test::Fails("g:3: this string would become part of the one-line block"));
  for (const char* outer : {"'  y[p] *= 2' }", "'z = y' }"}) {
    EXPECT_THAT(Parsing(std::string("nodes { compute: 'for p in prange(n):\\n'\n"
                                    "  '  for k in range(3):\\n' '    y[p] += 1;'\n") +
                        outer),
                test::Fails("g:3: this string would become part of the block"));
  }
  for (const char* whole :
       {"nodes { compute: 'for p in prange(n):\\n' '  y[p] = 1;' '  z[p] = 2' }",
        "nodes { compute: '\\n  y = 1;' 'z = 2' }",
        "nodes { compute: 'y = x  # start\\n' 'y += 100  # end' }",
        "nodes { compute: 'y = x  # start' '  # and more' '\\ny += 100' }",
        "nodes { compute: 'y = converged(\"a#b\");' 'y += 100' }", "name: 'run #' '1'",
        "modules { cuda_source: '#define A ' '1\\n' }"}) {
    EXPECT_NO_THROW(Parsing(whole)()) << whole;
  }
}

TEST(DescriptionTest, NotesTheLinesOfJsonToo) {
  const v1::LoadGraph load = ParseDescription(
      R"json({"name": "a \"}], \/ # // \u00e9", "params": [{"name": "p", "f64": -1.5e-3}],
          "buffers": [{"name": "u", "shape": ["n",
                                              "n"], "sparse": false}],
          "nodes": [{"empty": {}, "after": []},
                    {"loop": {
                       "maxIterations":
                         "3",
                       "min_iterations": "1",
                       "nodes": [{"compute": "u *= 2"}]}}]})json",
      REPRISE_FORMAT_JSON, "g.json");
  EXPECT_THAT(
      load.lines(),
      IsSupersetOf(
          {Pair("params[0].f64", 1), Pair("buffers[0].shape[1]", 3), Pair("buffers[0].sparse", 3),
           Pair("nodes[0]", 4), Pair("nodes[1]", 5), Pair("nodes[1].loop.max_iterations", 7),
           Pair("nodes[1].loop.min_iterations", 8), Pair("nodes[1].loop.nodes[0].compute", 9)}));
}

TEST(DescriptionTest, TakesTextAsWindowsSavesIt) {
  const test::Scratch scratch;
  for (const auto& [name, text] :
       {std::pair("G.TXTPB", "# A comment.\r\nname: 'g'\r\nnodes { compute: 'x = 1' }\r\n"),
        std::pair("G.JSON",
                  "{\r\n\"name\": \"g\",\r\n\"nodes\": [{\"compute\": \"x = 1\"}]}\r\n")}) {
    const v1::LoadGraph load =
        ReadDescription(scratch.Write(name, std::string("\xEF\xBB\xBF") + text));
    EXPECT_EQ(load.graph().nodes(0).compute(), "x = 1");
    EXPECT_THAT(load.lines(), IsSupersetOf({Pair("name", 2), Pair("nodes[0].compute", 3)}));
  }
  EXPECT_THAT(Parsing("\xFF\xFEn"), Fails("g:1: the text is UTF-16; save it as UTF-8"));
}

TEST(DescriptionTest, RefusesUnknownFieldsInEveryFormat) {
  EXPECT_THAT(Parsing("name: 'g'\nnodes { comput: 'x = 1' }"),
              Fails(Code::kInvalidArgument,
                    R"(g:2: Message type "reprise.v1.Node" has no field named "comput")"));
  EXPECT_THAT(Parsing("{\n\"nodes\": [\n{\"comput\": 1}]}", REPRISE_FORMAT_JSON),
              Fails(Code::kInvalidArgument, "g:3: no such field: 'comput'"));
  EXPECT_THAT(Parsing("\x2a\x02\x78\x01", REPRISE_FORMAT_BINARY),
              Fails(Code::kInvalidArgument, "g: unknown field number 15 in nodes[0]"));
}

TEST(DescriptionTest, RefusesWhatCouldNotBeSent) {
  EXPECT_THAT(Parsing("\nnodes { compute: '\\xff' }"), Fails("g:2: nodes[0].compute is not UTF-8"));
  std::string nested;
  for (int i = 0; i < 10000; ++i) nested += "nodes { loop { ";
  EXPECT_THAT(Parsing(nested), Fails(Code::kInvalidArgument, "too deep"));
}

TEST(DescriptionTest, ReadsModulesFromBesideTheDescription) {
  const test::Scratch scratch;
  scratch.Write("graphs/a.cu", "source");
  scratch.Write("graphs/code/b.ptx", "assembly");
  scratch.Write("graphs/c.cubin", "\xff\x01");
  const v1::Graph graph =
      ReadDescription(scratch.Write("graphs/g.txtpb",
                                    "modules { file: 'a.cu' } modules { file: 'code/b.ptx' }"
                                    "modules { file: 'c.cubin' }"))
          .graph();
  EXPECT_EQ(graph.modules(0).cuda_source(), "source");
  EXPECT_EQ(graph.modules(1).ptx(), "assembly");
  EXPECT_EQ(graph.modules(2).cubin(), "\xff\x01");
}

TEST(DescriptionTest, NamesTheModuleWhoseFileIsWrong) {
  EXPECT_THAT(Parsing("\nmodules { name: 'm' file: 'm.cu' }"),
              Fails(Code::kNotFound, R"(g:2: module "m": cannot read some/folder/m.cu)"));
  EXPECT_THAT(Parsing("modules { name: 'm' file: 'm.c' }"),
              Fails(Code::kInvalidArgument, "m.c is not a .cu, .ptx or .cubin file"));
}

TEST(DescriptionTest, FindsKernelsAtAnyDepth) {
  const auto has_kernels = [](const std::string& text) {
    return HasKernels(ParseDescription(text, REPRISE_FORMAT_TEXT, "").graph());
  };
  EXPECT_TRUE(has_kernels("nodes { loop { nodes { branch { else_nodes { kernel {} } } } } }"));
  EXPECT_FALSE(has_kernels("nodes { loop { nodes { branch { else_nodes { empty {} } } } } }"));
}

}  // namespace
}  // namespace reprise::client
