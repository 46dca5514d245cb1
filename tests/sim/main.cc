// The daemon, with the simulator in place of the CUDA driver.
#include "server/daemon.h"
#include "tests/sim/driver.h"

int main(int argc, char** argv) { return reprise::RunDaemon(argc, argv, reprise::sim::LoadDriver); }
