#include "server/daemon.h"

int main(int argc, char** argv) {
  return reprise::RunDaemon(argc, argv, reprise::cuda::LoadSystemDriver);
}
