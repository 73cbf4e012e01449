// Stillwatch as a cv::BackgroundSubtractor. A user of MOG2 changes one line:
//
//     cv::Ptr<cv::BackgroundSubtractor> subtractor = stillwatch::createBackgroundSubtractor();
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef STILLWATCH_OPENCV_HPP
#define STILLWATCH_OPENCV_HPP

#include <opencv2/video/background_segm.hpp>

#include "stillwatch.hpp"

namespace stillwatch {

// Borrows a grey, 16-bit grey, BGR or BGRA image, which may be part of a larger one.
inline Frame borrow(const cv::Mat &image) {
  stillwatch_format format = STILLWATCH_FORMAT_BGR;
  switch (image.dims == 2 && !image.empty() ? image.type() : -1) {
    case CV_8UC1: format = STILLWATCH_FORMAT_GRAY8; break;
    case CV_16UC1: format = STILLWATCH_FORMAT_GRAY16; break;
    case CV_8UC3: break;
    case CV_8UC4: format = STILLWATCH_FORMAT_BGRA; break;
    default:
      CV_Error(cv::Error::StsUnsupportedFormat,
               image.empty() ? "the image is empty"
                             : "the image must be CV_8UC1, CV_16UC1, CV_8UC3 or CV_8UC4");
  }
  Layout layout{format, static_cast<uint32_t>(image.cols), static_cast<uint32_t>(image.rows)};
  size_t size = image.step[0] * (layout.height - 1) + layout.width * image.elemSize();
  return Frame(layout, image.data, size, image.step[0]);
}

// The first image decides the size and type. Another is then refused, until clear().
class BackgroundSubtractor : public cv::BackgroundSubtractor {
 public:
  explicit BackgroundSubtractor(const Config &config = Config(), bool detectShadows = true)
      : detector_(Detector::deferred(config)), shadows_(detectShadows) {}

  // Writes 255 for foreground, 127 for shadow and 0 for the rest. A negative rate learns as the
  // settings say, 0 learns nothing, and 1 starts again from this image.
  void apply(cv::InputArray image, cv::OutputArray fgmask, double learningRate = -1) override {
    cv::Mat input = image.getMat();
    Frame frame = borrow(input);
    try {
      detector_.apply(frame, learningRate);
    } catch (const Error &error) {
      bool changed = error.status() == STILLWATCH_ERROR_LAYOUT_CHANGED;
      CV_Error(cv::Error::StsBadArg, std::string(error.what()) + (changed ? " (call clear())" : ""));
    }
    fgmask.create(input.size(), CV_8UC1);
    cv::Mat mask = fgmask.getMat();
    shadows_ ? detector_.write_mask_and_shadows(rows(mask)) : detector_.write_mask(rows(mask));
    type_ = input.type();
  }

  // The same, with no learning from the pixels of `knownForegroundMask` that are not zero. It takes
  // the place of the detector's do-not-learn mask. Older OpenCV has nothing for this to override.
  void apply(cv::InputArray image, cv::InputArray knownForegroundMask, cv::OutputArray fgmask,
             double learningRate = -1) {
    cv::Mat known = knownForegroundMask.getMat();
    if (known.empty() || empty()) return apply(image, fgmask, learningRate);
    CV_Assert(known.type() == CV_8UC1 && known.size() == image.size());
    Frame plane = borrow(known);
    detail::Owner<Detector> protection(&detector_, [](Detector *protecting) {
      stillwatch_detector_set_do_not_learn_mask(protecting->handle(), nullptr);
    });
    detector_.set_do_not_learn_mask(plane.planes);
    apply(image, fgmask, learningRate);
  }

  // The background, of the images' type. It is empty before the first.
  void getBackgroundImage(cv::OutputArray backgroundImage) const override {
    if (empty()) return backgroundImage.release();
    Layout layout = detector_.info().layout;
    backgroundImage.create(static_cast<int>(layout.height), static_cast<int>(layout.width), type_);
    cv::Mat background = backgroundImage.getMat();
    detector_.write_background(layout.format, rows(background));
  }

  // Forgets the scene. The next image may have any size and type.
  void clear() override { detector_.restart_at_next_frame(); }
  bool empty() const override { return detector_.info().awaits_layout != 0; }
  cv::String getDefaultName() const override { return "BackgroundSubtractor.Stillwatch"; }

  bool getDetectShadows() const { return shadows_; }
  void setDetectShadows(bool detectShadows) { shadows_ = detectShadows; }
  int getShadowValue() const { return STILLWATCH_CLASS_SHADOW; }

  // For events, objects and the rest.
  Detector &detector() { return detector_; }

 private:
  static Output rows(cv::Mat &image) {
    return {image.data, borrow(image).planes[0].size, image.step[0]};
  }

  Detector detector_;
  bool shadows_;
  int type_ = CV_8UC3;
};

inline cv::Ptr<BackgroundSubtractor> createBackgroundSubtractor(const Config &config = Config(),
                                                                bool detectShadows = true) {
  return cv::makePtr<BackgroundSubtractor>(config, detectShadows);
}

}  // namespace stillwatch

#endif  // STILLWATCH_OPENCV_HPP
