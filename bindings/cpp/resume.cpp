// A camera reboots two seconds after a bag is left, and still raises the alarm on time.
//
//     cmake -S . -B build && cmake --build build && build/resume

#include <iostream>
#include <random>
#include <stillwatch.hpp>

using namespace std::chrono_literals;

constexpr stillwatch::Layout layout{STILLWATCH_FORMAT_GRAY8, 160, 120};

// Stands in for the camera: a tiled floor with sensor noise, and a bag from 3 s on.
std::vector<uint8_t> capture(std::chrono::milliseconds time) {
  static std::minstd_rand noise;
  std::vector<uint8_t> pixels;
  for (unsigned y = 0; y < layout.height; y++) {
    for (unsigned x = 0; x < layout.width; x++) {
      bool bag = time >= 3s && x >= 70 && x < 90 && y >= 80 && y < 96;
      pixels.push_back(static_cast<uint8_t>((bag ? 30 : 140 + (x / 16 + y / 16) % 2 * 12) + noise() % 5));
    }
  }
  return pixels;
}

void watch(stillwatch::Detector &detector, std::chrono::seconds from, std::chrono::seconds to) {
  for (std::chrono::milliseconds time = from; time < to; time += 100ms) {
    std::vector<uint8_t> pixels = capture(time);
    detector.apply(stillwatch::Frame(layout, pixels.data(), pixels.size(), layout.width).at(time));
    for (const stillwatch::Event &event : detector.events()) {
      std::cout << static_cast<double>(event.time_ns) / 1e9 << " s  "
                << stillwatch_event_name(event.kind) << " at " << event.bounds.x << ','
                << event.bounds.y << '\n';
    }
  }
}

int main() try {
  stillwatch::Detector detector(layout, stillwatch::Config("default").set("alarm_after", "5"));
  watch(detector, 0s, 5s);
  std::string snapshot = detector.snapshot();

  stillwatch::Detector rebooted = stillwatch::Detector::restore(snapshot);
  watch(rebooted, 5s, 10s);
} catch (const stillwatch::Error &error) {
  std::cerr << "stillwatch: " << error.what() << '\n';
  return 1;
}
