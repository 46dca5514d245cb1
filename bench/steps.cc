// For programs.py: times the C++ client's step on a daemon, in a burst for each count that it
// reads.
#include <array>
#include <chrono>
#include <exception>
#include <iostream>
#include <reprise/reprise.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const reprise::Executable tiny = reprise::Session::Open({.address = argv[1]})
                                       .Load(R"(
      params { name: "a" f64: 0 }
      buffers { name: "x" shape: "8" }
      nodes { compute: "x[i] = a + i" })")
                                       .Instantiate();
  std::array<double, 8> x{};
  const reprise::ReplayOptions options = {.read = {{tiny.GetBuffer("x"), x}}};
  for (int count = 0; std::cin >> count;) {
    for (int step = 0; step < count; ++step) {
      const auto start = std::chrono::steady_clock::now();
      tiny.Update({{"a", step}});
      tiny.Replay(options);
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      if (x.back() != step + 7) return 1;
      std::cout << time.count() << ' ';
    }
    std::cout << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
