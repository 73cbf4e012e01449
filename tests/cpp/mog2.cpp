// Typical MOG2 programs. Each runs with OpenCV's constructor and with ours, and must do the same.

#include <opencv2/imgproc.hpp>
#include <stillwatch_opencv.hpp>

#include "../../crates/capi/tests/c/support.h"

using Create = cv::Ptr<cv::BackgroundSubtractorMOG2> (*)(int, double, bool);

const cv::Rect BLOCK(10, 20, 24, 24), SHADE(60, 20, 24, 24);
const cv::Point IN_BLOCK(22, 32), IN_SHADE(72, 32);
const cv::Scalar FLOOR(130, 150, 170);

cv::Mat frame(bool occupied) {
  cv::Mat image(72, 96, CV_8UC3);
  cv::randu(image, FLOOR, FLOOR + cv::Scalar::all(4));
  if (occupied) {
    image(BLOCK) = cv::Scalar(200, 40, 30);
    image(SHADE) *= 0.7;
  }
  return image;
}

void a_motion_alarm_stops_once_the_object_has_faded_with_history(Create create, int history) {
  cv::Ptr<cv::BackgroundSubtractor> subtractor = create(history, 16, true);
  std::vector<int> alarms;
  cv::Mat mask;
  for (int number = 0; number < 2 * history; number++) {
    subtractor->apply(frame(number >= history), mask);
    std::vector<std::vector<cv::Point>> contours;
    cv::findContours(mask > 200, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
    for (const auto &contour : contours) {
      if (number > 0 && cv::contourArea(contour) > 200) alarms.push_back(number - history);
    }
  }
  CHECK(alarms.at(0) == 0 && alarms.back() > history / 20 && alarms.back() < history / 5);
}

void a_tuner_changes_parameters_while_it_runs(Create create) {
  cv::Ptr<cv::BackgroundSubtractorMOG2> subtractor = create(500, 16, false);
  subtractor->setHistory(200);
  subtractor->setNMixtures(3);
  cv::Mat mask;
  for (int number = 0; number < 100; number++) subtractor->apply(frame(false), mask);
  subtractor->setDetectShadows(true);
  subtractor->setShadowValue(50);
  subtractor->apply(frame(true), mask, 0);
  CHECK(mask.at<uint8_t>(IN_BLOCK) == 255 && mask.at<uint8_t>(IN_SHADE) == 50);

  cv::Mat faint = frame(false);
  faint(BLOCK) += cv::Scalar(24, 0, 0);
  for (double threshold : {4, 200}) {
    subtractor->setVarThreshold(threshold);
    subtractor->apply(faint, mask, 0);
    CHECK(mask.at<uint8_t>(IN_BLOCK) == (threshold == 4 ? 255 : 0));
  }

  cv::FileStorage saved(".yml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
  subtractor->write(saved);
  cv::FileStorage loaded(saved.releaseAndGetString(), cv::FileStorage::MEMORY);
  for (const auto &other : {cv::createBackgroundSubtractorMOG2(), create(500, 16, true)}) {
    other->read(loaded.root());
    CHECK(other->getHistory() == 200 && other->getVarThreshold() == 200);
    CHECK(other->getShadowValue() == 50 && other->getNMixtures() == 3);
  }
}

void a_background_extractor_takes_floats_and_follows_a_new_size(Create create) {
  cv::Ptr<cv::BackgroundSubtractorMOG2> subtractor = create(500, 16, true);
  cv::Mat image, mask, background;
  for (int number = 0; number < 100; number++) {
    frame(number >= 40 && number < 44).convertTo(image, CV_32F);
    subtractor->apply(image, mask, 0.02);
  }
  subtractor->getBackgroundImage(background);
  CHECK(background.type() == CV_32FC3 && cv::norm(cv::mean(background(BLOCK)) - FLOOR) < 6);
  subtractor->apply(cv::Mat::zeros(20, 30, CV_8UC1), mask);
  CHECK(mask.size() == cv::Size(30, 20));
}

void known_foreground_is_marked_and_only_the_plain_adapter_keeps_what_stops() {
  auto subtractor = stillwatch::createBackgroundSubtractor();
  subtractor->setHistory(100);
  cv::Mat mask, known = cv::Mat::zeros(72, 96, CV_8UC1);
  known.row(0) = 1;
  for (int number = 0; number < 400; number++) {
    subtractor->apply(frame(number >= 200), known, mask);
    CHECK(cv::countNonZero(mask.row(0) == 255) == 96);
  }
  CHECK(mask.at<uint8_t>(IN_BLOCK) == 255);
}

void twelve_bits_in_sixteen_need_no_setting() {
  auto subtractor = stillwatch::createBackgroundSubtractorMOG2();
  cv::Mat image, mask, background;
  for (int number = 0; number <= 100; number++) {
    cv::extractChannel(frame(number == 100), image, 1);
    image.convertTo(image, CV_16U, 16);
    subtractor->apply(image, mask);
  }
  subtractor->getBackgroundImage(background);
  CHECK(mask.at<uint8_t>(IN_BLOCK) == 255 && mask.at<uint8_t>(2, 2) == 0);
  CHECK(std::abs(cv::mean(background)[0] - 16 * FLOOR[1]) < 64);
}

int main() {
  twelve_bits_in_sixteen_need_no_setting();
  Create ours = [](int history, double threshold, bool shadows) {
    cv::Ptr<cv::BackgroundSubtractorMOG2> subtractor =
        stillwatch::createBackgroundSubtractorMOG2(history, threshold, shadows);
    return subtractor;
  };
  for (Create create : {cv::createBackgroundSubtractorMOG2, ours}) {
    a_motion_alarm_stops_once_the_object_has_faded_with_history(create, 100);
    a_motion_alarm_stops_once_the_object_has_faded_with_history(create, 500);
    a_tuner_changes_parameters_while_it_runs(create);
    a_background_extractor_takes_floats_and_follows_a_new_size(create);
  }
  known_foreground_is_marked_and_only_the_plain_adapter_keeps_what_stops();
}
