// Names what a node holds, so that a test can tell what the random programs reach.
#ifndef REPRISE_TESTS_ORACLE_CONSTRUCTS_H_
#define REPRISE_TESTS_ORACLE_CONSTRUCTS_H_

#include <set>
#include <string>

#include "tests/oracle/program.h"

namespace reprise::oracle {

// Such as "(x + y)[k]" or "break". It leaves out the nodes inside.
std::set<std::string> ConstructsOf(const Node& node);

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_CONSTRUCTS_H_
