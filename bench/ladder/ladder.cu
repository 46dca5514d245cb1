#include "bench/ladder/ladder.h"
#include "bench/ladder/rig.cuh"

namespace reprise::bench {

std::string LadderDevice() { return DeviceProperties().name; }

std::vector<Measurement> MeasureLadder(const Poisson& problem) {
  Rig rig(problem);
  MeasureUnfusedRungs(rig);
  MeasureFusedRungs(rig);
  MeasureResidentRungs(rig);
  MeasureRegisterRung(rig);
  return rig.rows();
}

}  // namespace reprise::bench
