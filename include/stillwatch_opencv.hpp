// Stillwatch as a cv::BackgroundSubtractorMOG2. A user of MOG2 changes one line:
//
//     cv::Ptr<cv::BackgroundSubtractorMOG2> subtractor = stillwatch::createBackgroundSubtractorMOG2();
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef STILLWATCH_OPENCV_HPP
#define STILLWATCH_OPENCV_HPP

#include <locale>
#include <opencv2/video/background_segm.hpp>
#include <sstream>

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

// Has all of MOG2's methods, and keeps what has stopped in the mask. The first image decides the
// size and type. Another is then refused, until clear().
class BackgroundSubtractor : public cv::BackgroundSubtractorMOG2 {
 public:
  explicit BackgroundSubtractor(const Config &config = Config(), bool detectShadows = true)
      : parameters_(cv::createBackgroundSubtractorMOG2(500, 16, detectShadows)),
        detector_(Detector::deferred(config)) {
    parameters_->setNMixtures(std::stoi(config.get("modes")));
  }

  // Writes 255 for foreground, 127 for shadow and 0 for the rest. A negative rate learns as the
  // settings say, 0 learns nothing, and 1 starts again from this image.
  void apply(cv::InputArray image, cv::OutputArray fgmask, double learningRate = -1) override {
    cv::Mat input = image.getMat();
    int type = input.type();
    if (follows(input)) clear();
    if (input.depth() == CV_32F) input.convertTo(input, CV_8U);
    Frame frame = borrow(input);
    as_opencv([&] { detector_.apply(frame, learningRate); });
    fgmask.create(input.size(), CV_8UC1);
    cv::Mat mask = fgmask.getMat();
    if (getDetectShadows()) {
      detector_.write_mask_and_shadows(rows(mask));
      int shadow = getShadowValue() & 255;
      if (shadow != STILLWATCH_CLASS_SHADOW) mask.setTo(shadow, mask == STILLWATCH_CLASS_SHADOW);
    } else {
      detector_.write_mask(rows(mask));
    }
    size_ = input.size();
    type_ = type;
  }

  // The same, where the pixels of `knownForegroundMask` that are not zero are foreground and are not
  // learnt. It takes the place of the detector's do-not-learn mask. OpenCV 4.6 has nothing for this
  // to override.
  void apply(cv::InputArray image, cv::InputArray knownForegroundMask, cv::OutputArray fgmask,
             double learningRate = -1) {
    // A copy, since the caller may give one image for both masks.
    cv::Mat known = knownForegroundMask.getMat().clone();
    if (known.empty()) return apply(image, fgmask, learningRate);
    CV_Assert(known.type() == CV_8UC1 && known.size() == image.size());
    detail::Owner<Detector> protection(&detector_, [](Detector *protecting) {
      stillwatch_detector_set_do_not_learn_mask(protecting->handle(), nullptr);
    });
    if (!empty() && known.size() == size_) detector_.set_do_not_learn_mask(borrow(known).planes);
    apply(image, fgmask, learningRate);
    fgmask.setTo(255, known);
  }

  // The background, of the images' type. It is empty before the first.
  void getBackgroundImage(cv::OutputArray backgroundImage) const override {
    if (empty()) return backgroundImage.release();
    Layout layout = detector_.info().layout;
    int type = CV_MAT_DEPTH(type_) == CV_32F ? CV_8UC(CV_MAT_CN(type_)) : type_;
    cv::Mat background(static_cast<int>(layout.height), static_cast<int>(layout.width), type);
    detector_.write_background(layout.format, rows(background));
    background.convertTo(backgroundImage, type_);
  }

  // Forgets the scene. The next image may have any size and type.
  void clear() override { detector_.restart_at_next_frame(); }
  bool empty() const override { return detector_.info().awaits_layout != 0; }
  cv::String getDefaultName() const override { return "BackgroundSubtractor.Stillwatch"; }

  // Each setter changes the nearest setting. Each getter gives what was set, or MOG2's default.
#define STILLWATCH_PARAMETER(Type, Name, key)                        \
  Type get##Name() const override { return parameters_->get##Name(); } \
  void set##Name(Type value) override {                              \
    set(key, value);                                                 \
    parameters_->set##Name(value);                                   \
  }
  STILLWATCH_PARAMETER(int, History, "history")
  STILLWATCH_PARAMETER(int, NMixtures, "nmixtures")
  STILLWATCH_PARAMETER(double, BackgroundRatio, "backgroundRatio")
  STILLWATCH_PARAMETER(double, VarThreshold, "varThreshold")
  STILLWATCH_PARAMETER(double, VarThresholdGen, "")
  STILLWATCH_PARAMETER(double, VarInit, "varInit")
  STILLWATCH_PARAMETER(double, VarMin, "varMin")
  STILLWATCH_PARAMETER(double, VarMax, "varMax")
  STILLWATCH_PARAMETER(double, ComplexityReductionThreshold, "complexityReductionThreshold")
  STILLWATCH_PARAMETER(bool, DetectShadows, "")
  STILLWATCH_PARAMETER(int, ShadowValue, "")
  STILLWATCH_PARAMETER(double, ShadowThreshold, "shadowThreshold")
#undef STILLWATCH_PARAMETER

  // The parameters, in MOG2's own files.
  using cv::Algorithm::write;
  void write(cv::FileStorage &storage) const override { parameters_->write(storage); }
  void read(const cv::FileNode &node) override {
    parameters_->read(node);
    follow_parameters();
  }

  // For events, objects and the rest.
  Detector &detector() { return detector_; }

 protected:
  void follow_parameters() {
    set("history", getHistory());
    set("nmixtures", getNMixtures());
    set("backgroundRatio", getBackgroundRatio());
    set("varThreshold", getVarThreshold());
    set("varInit", getVarInit());
    set("varMin", getVarMin());
    set("varMax", getVarMax());
    set("complexityReductionThreshold", getComplexityReductionThreshold());
    set("shadowThreshold", getShadowThreshold());
  }

  // OpenCV's own MOG2, which only holds the parameters and never sees an image.
  cv::Ptr<cv::BackgroundSubtractorMOG2> parameters_;
  bool follows_any_image_ = false;

 private:
  void set(const std::string &name, double value) {
    if (name.empty()) return;
    // Unlike std::to_string, this has a decimal point in every locale.
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << value;
    as_opencv([&] {
      Config config = detector_.config();
      config.set("mog2." + name, text.str());
      if (config.get("modes") == detector_.config().get("modes")) return detector_.reconfigure(config);
      detector_ = Detector::deferred(config);
    });
  }

  // Whether `image` starts the model again.
  bool follows(const cv::Mat &image) const {
    return follows_any_image_ && !image.empty() && (image.size() != size_ || image.type() != type_);
  }

  template <class Call>
  static void as_opencv(Call call) {
    try {
      call();
    } catch (const Error &error) {
      bool changed = error.status() == STILLWATCH_ERROR_LAYOUT_CHANGED;
      CV_Error(cv::Error::StsBadArg, std::string(error.what()) + (changed ? " (call clear())" : ""));
    }
  }

  static Output rows(cv::Mat &image) {
    return {image.data, borrow(image).planes[0].size, image.step[0]};
  }

  Detector detector_;
  cv::Size size_;
  int type_ = CV_8UC3;
};

// As MOG2 does, it lets what has stopped fade with `history`, and starts again at a new size or type.
class BackgroundSubtractorMOG2 : public BackgroundSubtractor {
 public:
  explicit BackgroundSubtractorMOG2(int history = 500, double varThreshold = 16,
                                    bool detectShadows = true)
      : BackgroundSubtractor(Config().set("slow_learning", "none").set("static_model", "off")) {
    parameters_ = cv::createBackgroundSubtractorMOG2(history, varThreshold, detectShadows);
    follows_any_image_ = true;
    follow_parameters();
  }

  cv::String getDefaultName() const override { return parameters_->getDefaultName(); }
};

inline cv::Ptr<BackgroundSubtractor> createBackgroundSubtractor(const Config &config = Config(),
                                                                bool detectShadows = true) {
  return cv::makePtr<BackgroundSubtractor>(config, detectShadows);
}

inline cv::Ptr<BackgroundSubtractorMOG2> createBackgroundSubtractorMOG2(int history = 500,
                                                                        double varThreshold = 16,
                                                                        bool detectShadows = true) {
  return cv::makePtr<BackgroundSubtractorMOG2>(history, varThreshold, detectShadows);
}

}  // namespace stillwatch

#endif  // STILLWATCH_OPENCV_HPP
