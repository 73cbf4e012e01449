// The C++ wrapper and the OpenCV adapter. `.ci/c` builds this against an installed library.

#include <stillwatch_opencv.hpp>

#include "../../crates/capi/tests/c/support.h"

using namespace std::chrono_literals;
using stillwatch::Config;
using stillwatch::Detector;

constexpr int ON_BAG = (BAG_Y + 7) * WIDTH + BAG_X + 7;

template <class Exception, class Call>
bool throws(const char *text, Call call) {
  try {
    call();
  } catch (const Exception &error) {
    return strstr(error.what(), text);
  }
  return false;
}

void the_wrapper_reaches_the_detector() {
  CHECK(Config::presets().at(0) == "default" && Config().keys().size() > 10);
  CHECK(throws<stillwatch::Error>("alarm_after", [] { Config().set("alarm_afer", "3"); }));
  CHECK(throws<stillwatch::Error>("truncated", [] { Detector::restore("STLW"); }));
  CHECK(Detector::memory_needed(LAYOUT) > WIDTH * HEIGHT);

  Detector detector(LAYOUT, Config().set("alarm_after", "3"));
  Picture picture;
  int alarms = 0;
  for (int number = 0; number < 70; number++) {
    if (number == 50) detector = Detector::restore(detector.snapshot());
    detector.apply(render(&picture, 0, number, 30));
    for (const auto &event : detector.events()) alarms += event.kind == STILLWATCH_EVENT_ABANDONED;
  }
  CHECK(alarms == 1 && detector.objects().size() == 1 && detector.info().frames == 70);
  CHECK(detector.config().get("alarm_after") == "3");
  uint8_t pixels[WIDTH * HEIGHT];
  detector.write_classes({pixels, sizeof pixels, WIDTH});
  CHECK(pixels[ON_BAG] == STILLWATCH_CLASS_STATIC);

  std::string streamed;
  detector.write_snapshot([&](std::string_view part) { streamed += part; });
  CHECK(streamed == detector.snapshot());
  auto full_disk = [](std::string_view) { throw std::length_error("the disk is full"); };
  CHECK(throws<std::length_error>("disk", [&] { detector.write_snapshot(full_disk); }));
  CHECK(Detector::restore(detector.small_snapshot()).objects().size() == 1);
}

void events_and_objects_own_their_names() {
  std::vector<stillwatch::Event> events;
  std::vector<stillwatch::Object> objects;
  {
    Detector detector(LAYOUT, Config().set("alarm_after", "3").set("zone.hall.polygon", "0,0 999,0 0,999"));
    Picture picture;
    for (int number = 0; number < 70; number++) {
      detector.apply(render(&picture, 0, number, 30));
      for (const auto &event : detector.events()) events.push_back(event);
    }
    objects = detector.objects();
    detector.set("sensitivity", "0.4");
  }
  CHECK(events.back().zone.name == std::string("hall") && objects.at(0).zone.name == std::string("hall"));
}

void the_wrapper_gives_an_alarms_crops() {
  Detector detector(LAYOUT, Config().set("alarm_after", "3"));
  stillwatch::CropStore store(LAYOUT);
  Picture picture;
  int pictures = 0;
  detector.skip(0ns);
  for (int number = 1; number < 100; number++) {
    stillwatch_frame frame = render(&picture, 0, number, 30);
    detector.apply(frame);
    store.observe(frame, detector);
    for (const auto &event : detector.events()) {
      size_t index = 0;
      for (const auto &crop : store.crops(event.id)) {
        uint8_t grey[WIDTH * HEIGHT];
        store.write(event.id, index++, STILLWATCH_FORMAT_GRAY8, {grey, sizeof grey, crop.width});
        pictures++;
      }
    }
  }
  CHECK(pictures == 3 && detector.info().frames == 100);
}

void the_wrapper_reaches_lines_and_zones() {
  Config config;
  config.set("line.gate.points", "30,0 30,64").set("zone.hall.polygon", "0,0 94,0 94,64 0,64");
  Detector detector = Detector::deferred(config.set("line.spare.points", "1,2 3,4").remove_line("spare"));
  Picture picture;
  std::vector<stillwatch::Event> crossings;
  for (int number = 0; number < 110; number++) {
    detector.apply(render(&picture, 0, number, 999));
    for (const auto &event : detector.events()) {
      if (event.kind == STILLWATCH_EVENT_LINE_CROSSED) crossings.push_back(event);
    }
  }
  CHECK(detector.line_counts("gate").left_to_right == 1 && detector.zone_counts("hall").occupancy > 0);
  stillwatch::OnvifWriter onvif("door");
  CHECK(onvif.write(detector, 90s).find("gate/left_to_right") != std::string::npos);
  CHECK(onvif.write_signal(true, 91s).find("1970-01-01T00:01:31.000Z") != std::string::npos);
  detector.remove_line("gate");
  detector.remove_zone("hall");
  CHECK(crossings.size() == 1 && crossings[0].line.name == std::string("gate") && crossings[0].count == 1);
  CHECK(crossings[0].direction == STILLWATCH_DIRECTION_LEFT_TO_RIGHT);
  detector.apply(render(&picture, 0, 110, 999));
  stillwatch::Event end = detector.events().at(0);
  CHECK(end.kind == STILLWATCH_EVENT_MOTION_END && end.zone.name == std::string("hall") && end.zone.index == -1);
  CHECK(throws<stillwatch::Error>("no line `gate`", [&] { detector.line_counts("gate"); }));
}

void the_wrapper_takes_a_second_opinion() {
  Config config;
  config.set("detections", "on");
  Detector detector(LAYOUT, config);
  Picture picture;
  int number = 0;
  while (number < 200 && detector.requests().empty()) detector.apply(render(&picture, 0, number++, 999));
  auto request = detector.requests().at(0);
  CHECK(request.reason == STILLWATCH_REQUEST_NEW && request.frame + 1 == detector.info().frames);
  auto box = request.subject;
  stillwatch::Detection fox{float(box.x), float(box.y), float(box.width), float(box.height), 0.9f, "fox"};
  CHECK(throws<stillwatch::Error>("label", [&] { detector.add_detections(0, {{1, 1, 9, 9, 1, ""}}); }));
  CHECK(throws<stillwatch::Error>("next frame", [&] { detector.add_detections(999, {fox}); }));
  detector.add_detections(request.frame, {fox}, &request.area);
  CHECK(detector.requests().empty());
  detector.apply(render(&picture, 0, number, 999));
  CHECK(detector.tracks().at(0).label == std::string("fox"));
}

void the_wrapper_reaches_the_stages() {
  Picture floor, picture;
  stillwatch_frame background = render(&floor, 0, 0, 1), frame = render(&picture, 0, 1, 1);
  stillwatch::Mixture mixture(LAYOUT);
  mixture.apply(background, 100ms);
  mixture.apply(frame, 0ms);
  uint8_t mask[WIDTH * HEIGHT];
  mixture.write_classes({mask, sizeof mask, WIDTH});
  auto evidence = stillwatch::Chamfer(LAYOUT).measure(frame, background, {mask, sizeof mask, WIDTH},
                                                      {BAG_X, BAG_Y, BAG_SIDE, BAG_SIDE});
  CHECK(evidence.verdict == STILLWATCH_VERDICT_NEW_OBJECT);
}

void the_wrapper_reaches_indexes_and_summaries() {
  stillwatch::IndexWriter writer{Config()};
  stillwatch::Scheduler scheduler(stillwatch::Pace().set("max_speed", "10").set("kinds", "none"));
  int kept = 0;
  for (int frame = 0; frame < 2500; frame++) {
    stillwatch::Observation seen(frame * 40ms, 0);
    if (frame == 10) seen.add_event("abandoned", {});
    writer.push(seen);
    kept += scheduler.push(seen).has_value();
  }
  CHECK(kept == 250 && scheduler.length() == 10s);
  stillwatch::Index index(writer.finish());
  CHECK(index.extent().frames == 2500 && index.events().at(0).kind == STILLWATCH_EVENT_ABANDONED);
  size_t shots = stillwatch::Schedule(index, {}, 20s).shots().size();
  CHECK(shots > 475 && shots < 525);
  auto hits = index.search(stillwatch::Query().set("change", "true"));
  CHECK(hits.size() == 1 && hits[0].kind == STILLWATCH_HIT_CAME && !index.utc(0s));
}

const cv::Rect BLOCK(20, 20, 16, 16), SHADE(50, 20, 16, 16);
const cv::Point IN_BLOCK(28, 28), IN_SHADE(58, 28);

// A noisy floor, as part of a wider image, with or without a block and a shadow on it.
cv::Mat floor_image(bool occupied) {
  cv::Mat wide(HEIGHT, WIDTH + 9, CV_8UC3);
  cv::randn(wide, cv::Scalar(190, 210, 230), cv::Scalar::all(1.5));
  cv::Mat image = wide.colRange(4, 4 + WIDTH);
  if (occupied) {
    image(BLOCK) = cv::Scalar(200, 30, 30);
    image(SHADE) *= 0.88;
  }
  return image;
}

cv::Ptr<stillwatch::BackgroundSubtractor> trained(bool shadows = true) {
  auto subtractor = stillwatch::createBackgroundSubtractor(Config("sgmm"), shadows);
  cv::Mat mask;
  for (int frame = 0; frame < 60; frame++) subtractor->apply(floor_image(false), mask);
  return subtractor;
}

void the_adapter_labels_pixels_as_mog2_does() {
  for (cv::Ptr<cv::BackgroundSubtractor> subtractor :
       {cv::Ptr<cv::BackgroundSubtractor>(cv::createBackgroundSubtractorMOG2()),
        cv::Ptr<cv::BackgroundSubtractor>(stillwatch::createBackgroundSubtractor(Config("sgmm")))}) {
    cv::Mat mask, background;
    for (int frame = 0; frame < 60; frame++) subtractor->apply(floor_image(false), mask);
    subtractor->apply(floor_image(true), mask);
    CHECK(mask.type() == CV_8UC1 && mask.size() == cv::Size(WIDTH, HEIGHT));
    CHECK(mask.at<uint8_t>(IN_BLOCK) == 255 && mask.at<uint8_t>(IN_SHADE) == 127);
    CHECK(mask.at<uint8_t>(2, 2) == 0);
    subtractor->getBackgroundImage(background);
    CHECK(background.type() == CV_8UC3);
    CHECK(cv::norm(cv::mean(background(BLOCK)) - cv::Scalar(190, 210, 230)) < 4);
  }
  cv::Mat mask;
  trained(false)->apply(floor_image(true), mask);
  CHECK(mask.at<uint8_t>(IN_BLOCK) == 255 && mask.at<uint8_t>(IN_SHADE) == 0);
}

void the_adapter_follows_the_learning_rate_and_the_known_foreground() {
  cv::Mat known = cv::Mat::zeros(HEIGHT, WIDTH, CV_8UC1);
  known(BLOCK) = 255;
  auto stays = [](double rate, cv::Mat protect) {
    auto subtractor = trained();
    cv::Mat mask;
    for (int frame = 0; frame < 50; frame++) subtractor->apply(floor_image(true), protect, mask, rate);
    subtractor->apply(floor_image(true), mask, 0);
    return mask.at<uint8_t>(IN_BLOCK) == 255;
  };
  CHECK(stays(0, {}) && !stays(0.1, {}) && !stays(1, {}) && stays(0.1, known));
}

void case_18_the_adapter_refuses_another_size_until_cleared() {
  auto subtractor = trained();
  cv::Mat grey(20, 30, CV_8UC1, cv::Scalar(9)), mask, background;
  CHECK(throws<cv::Exception>("30×20 GRAY8", [&] { subtractor->apply(grey, mask); }));
  CHECK(throws<cv::Exception>("empty", [&] { subtractor->apply(cv::Mat(), mask); }));
  CHECK(throws<cv::Exception>("CV_8UC3", [&] { subtractor->apply(cv::Mat(2, 2, CV_64F), mask); }));
  subtractor->clear();
  subtractor->apply(grey, mask);
  subtractor->getBackgroundImage(background);
  CHECK(mask.size() == grey.size() && cv::norm(background, grey) == 0);
  CHECK(subtractor->detector().events().at(0).kind == STILLWATCH_EVENT_SCENE_CHANGE);
}

void the_adapters_detector_can_be_steered_before_the_first_image() {
  auto subtractor = stillwatch::createBackgroundSubtractor();
  subtractor->detector().set("min_area", "100");
  CHECK(subtractor->empty() && subtractor->detector().events().empty());
  cv::Mat mask;
  subtractor->apply(floor_image(false), mask);
  CHECK(!subtractor->empty() && subtractor->detector().config().get("min_area") == "100");
}

int main() {
  the_wrapper_reaches_the_detector();
  events_and_objects_own_their_names();
  the_wrapper_gives_an_alarms_crops();
  the_wrapper_reaches_lines_and_zones();
  the_wrapper_takes_a_second_opinion();
  the_wrapper_reaches_the_stages();
  the_wrapper_reaches_indexes_and_summaries();
  the_adapter_labels_pixels_as_mog2_does();
  the_adapter_follows_the_learning_rate_and_the_known_foreground();
  case_18_the_adapter_refuses_another_size_until_cleared();
  the_adapters_detector_can_be_steered_before_the_first_image();
}
