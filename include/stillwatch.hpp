// Stillwatch for C++17: owners for the handles of stillwatch.h, and exceptions for its statuses.
// That header says what each call does. A const method is Shared, and any other is Exclusive.
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef STILLWATCH_HPP
#define STILLWATCH_HPP

#include <chrono>
#include <exception>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "stillwatch.h"

namespace stillwatch {

using Blob = stillwatch_blob;
using Crop = stillwatch_crop;
using Evidence = stillwatch_evidence;
using Extent = stillwatch_extent;
using Hit = stillwatch_hit;
using Info = stillwatch_info;
using Detection = stillwatch_detection;
using Layout = stillwatch_layout;
using LineCounts = stillwatch_line_counts;
using Plane = stillwatch_plane;
using Rect = stillwatch_rect;
using Request = stillwatch_request;
using Shot = stillwatch_shot;
using Source = stillwatch_source;
using Track = stillwatch_track;
using ZoneCounts = stillwatch_zone_counts;

// A call that was refused. The object that it was made on is as it was.
class Error : public std::runtime_error {
 public:
  Error(stillwatch_status status, const char *message)
      : std::runtime_error(message), status_(status) {}
  stillwatch_status status() const noexcept { return status_; }

 private:
  stillwatch_status status_;
};

using Nanoseconds = std::chrono::duration<uint64_t, std::nano>;

namespace detail {

// Throws for a failure, and returns false at the end of a list.
inline bool check(stillwatch_status status) {
  if (status < 0) throw Error(status, stillwatch_last_error());
  return status == STILLWATCH_OK;
}

template <class T>
using Owner = std::unique_ptr<T, void (*)(T *)>;

// The following take a C function and all of its arguments but the output.

template <class T, class Function, class... Arguments>
Owner<T> make(void (*release)(T *), Function function, Arguments... arguments) {
  T *handle = nullptr;
  check(function(arguments..., &handle));
  return {handle, release};
}

template <class Function, class... Arguments>
std::string bytes(Function function, Arguments... arguments) {
  stillwatch_buffer buffer{};
  Owner<stillwatch_buffer> owner(&buffer, stillwatch_buffer_free);
  return check(function(arguments..., &buffer)) ? std::string(buffer.data, buffer.size) : "";
}

template <class T, class Function, class... Arguments>
T value(Function function, Arguments... arguments) {
  T out{};
  out.struct_size = sizeof out;
  check(function(arguments..., &out));
  return out;
}

template <class T, class Item = T, class Function, class... Arguments>
std::vector<Item> list(Function function, Arguments... arguments) {
  std::vector<Item> items;
  T item{};
  item.struct_size = sizeof item;
  while (check(function(arguments..., items.size(), &item))) items.push_back(item);
  return items;
}

template <class Function, class... Arguments>
std::vector<std::string> names(Function function, Arguments... arguments) {
  std::vector<std::string> items;
  for (std::string name; !(name = bytes(function, arguments..., items.size())).empty();) {
    items.push_back(name);
  }
  return items;
}

// Points `place` at a copy of its name, which lives as long as the result or any copy of that.
inline std::shared_ptr<const std::string> own(stillwatch_zone &place) {
  if (!place.name) return nullptr;
  auto name = std::make_shared<const std::string>(place.name);
  place.name = name->c_str();
  return name;
}

}  // namespace detail

// An event that owns the names of its zone and line, and so outlives any change to the detector.
class Event : public stillwatch_event {
 public:
  Event() : stillwatch_event{} {}
  Event(const stillwatch_event &event)
      : stillwatch_event(event), zone_name_(detail::own(zone)), line_name_(detail::own(line)) {}

 private:
  std::shared_ptr<const std::string> zone_name_, line_name_;
};

// An object at rest, which owns its zone's name.
class Object : public stillwatch_object {
 public:
  Object() : stillwatch_object{} {}
  Object(const stillwatch_object &object)
      : stillwatch_object(object), zone_name_(detail::own(zone)) {}

 private:
  std::shared_ptr<const std::string> zone_name_;
};

// A borrowed frame in one buffer. Set the inherited fields for separate planes, range or depth.
struct Frame : stillwatch_frame {
  Frame(Layout frame_layout, const void *data, size_t size, size_t stride) : stillwatch_frame{} {
    struct_size = sizeof(stillwatch_frame);
    layout = frame_layout;
    planes[0] = {data, size, stride};
  }

  // The same frame, taken at `time`.
  Frame at(std::chrono::nanoseconds time) const {
    Frame frame = *this;
    frame.has_timestamp = 1;
    frame.timestamp_ns = static_cast<uint64_t>(time.count());
    return frame;
  }
};

// The caller's rows, for a result to be written to.
struct Output {
  uint8_t *data;
  size_t size;
  size_t stride;
};

class Config {
 public:
  explicit Config(const std::string &preset = "default")
      : Config(detail::make(stillwatch_config_free, stillwatch_config_new, preset.c_str())) {}
  explicit Config(detail::Owner<stillwatch_config> handle) : handle_(std::move(handle)) {}

  static std::vector<std::string> presets() { return detail::names(stillwatch_preset_name); }

  Config &set(const std::string &key, const std::string &value) {
    detail::check(stillwatch_config_set(handle_.get(), key.c_str(), value.c_str()));
    return *this;
  }
  Config &remove_zone(const std::string &name) {
    detail::check(stillwatch_config_remove_zone(handle_.get(), name.c_str()));
    return *this;
  }
  Config &remove_line(const std::string &name) {
    detail::check(stillwatch_config_remove_line(handle_.get(), name.c_str()));
    return *this;
  }
  std::string get(const std::string &key) const {
    return detail::bytes(stillwatch_config_get, handle(), key.c_str());
  }
  std::vector<std::string> keys() const { return detail::names(stillwatch_config_key, handle()); }
  const stillwatch_config *handle() const noexcept { return handle_.get(); }

 private:
  detail::Owner<stillwatch_config> handle_;
};

class Detector {
 public:
  explicit Detector(Layout layout, const Config &config = Config())
      : Detector(detail::make(stillwatch_detector_free, stillwatch_detector_new, layout,
                              config.handle())) {}

  static Detector deferred(const Config &config = Config()) {
    return Detector(
        detail::make(stillwatch_detector_free, stillwatch_detector_new_deferred, config.handle()));
  }
  static size_t memory_needed(Layout layout, const Config &config = Config()) {
    size_t bytes = 0;
    detail::check(stillwatch_detector_memory_needed(layout, config.handle(), &bytes));
    return bytes;
  }
  static Detector restore(std::string_view snapshot, uint32_t threads = 0) {
    return Detector(detail::make(stillwatch_detector_free, stillwatch_detector_restore,
                                 snapshot.data(), snapshot.size(), threads));
  }
  std::string snapshot() const { return detail::bytes(stillwatch_detector_snapshot, handle()); }
  std::string small_snapshot() const {
    return detail::bytes(stillwatch_detector_small_snapshot, handle());
  }
  // Calls `sink` with each part, as a std::string_view. What it throws ends the writing, and is passed on.
  template <class Sink>
  void write_snapshot(Sink &&sink) const {
    struct Call {
      Sink &sink;
      std::exception_ptr thrown;
    } call{sink, nullptr};
    auto forward = [](void *context, const void *data, size_t size) noexcept {
      auto &self = *static_cast<Call *>(context);
      try {
        self.sink(std::string_view(static_cast<const char *>(data), size));
      } catch (...) {
        self.thrown = std::current_exception();
      }
      return self.thrown ? 1 : 0;
    };
    stillwatch_status status = stillwatch_detector_write_snapshot(handle(), forward, &call);
    if (call.thrown) std::rethrow_exception(call.thrown);
    detail::check(status);
  }

  void apply(const stillwatch_frame &frame, double learning_rate = -1) {
    detail::check(stillwatch_detector_apply_with_rate(handle(), &frame, learning_rate));
  }

  std::vector<Event> events() const {
    return detail::list<stillwatch_event, Event>(stillwatch_detector_event, handle());
  }
  std::vector<Object> objects() const {
    return detail::list<stillwatch_object, Object>(stillwatch_detector_object, handle());
  }
  std::vector<Blob> blobs() const { return detail::list<Blob>(stillwatch_detector_blob, handle()); }
  std::vector<Track> tracks() const {
    return detail::list<Track>(stillwatch_detector_track, handle());
  }
  std::vector<Request> requests() const {
    return detail::list<Request>(stillwatch_detector_request, handle());
  }
  // All that an object detector found in a frame, or in the part of it that `area` gives.
  void add_detections(uint64_t frame, const std::vector<Detection> &found,
                      const Rect *area = nullptr) {
    detail::check(
        stillwatch_detector_add_detections(handle(), frame, area, found.data(), found.size()));
  }
  bool in_motion(const char *zone = nullptr) const {
    int moving = 0;
    detail::check(stillwatch_detector_in_motion(handle(), zone, &moving));
    return moving != 0;
  }
  LineCounts line_counts(const std::string &name) const {
    return detail::value<LineCounts>(stillwatch_detector_line_counts, handle(), name.c_str());
  }
  ZoneCounts zone_counts(const std::string &name) const {
    return detail::value<ZoneCounts>(stillwatch_detector_zone_counts, handle(), name.c_str());
  }
  Info info() const { return detail::value<Info>(stillwatch_detector_info, handle()); }

  void write_mask(Output out) const { write(stillwatch_detector_write_mask, out); }
  void write_mask_and_shadows(Output out) const {
    write(stillwatch_detector_write_mask_and_shadows, out);
  }
  void write_classes(Output out) const { write(stillwatch_detector_write_classes, out); }
  void write_probability(Output out) const { write(stillwatch_detector_write_probability, out); }
  void write_motion_cells(Output out) const { write(stillwatch_detector_write_motion_cells, out); }
  void write_background(stillwatch_format format, Output out,
                        stillwatch_range range = STILLWATCH_RANGE_USUAL) const {
    write(stillwatch_detector_write_background, out, format, range);
  }

  void skip(std::optional<Nanoseconds> timestamp = std::nullopt) {
    uint64_t timestamp_ns = timestamp.value_or(Nanoseconds()).count();
    detail::check(stillwatch_detector_skip(handle(), timestamp ? &timestamp_ns : nullptr));
  }
  void dismiss(uint64_t id) { detail::check(stillwatch_detector_dismiss(handle(), id)); }
  void set_ignore_mask(const Plane *mask) {
    detail::check(stillwatch_detector_set_ignore_mask(handle(), mask));
  }
  void set_do_not_learn_mask(const Plane *mask) {
    detail::check(stillwatch_detector_set_do_not_learn_mask(handle(), mask));
  }
  void set_frozen(bool frozen) { detail::check(stillwatch_detector_set_frozen(handle(), frozen)); }
  void set_empty_scene(const stillwatch_frame &picture) {
    detail::check(stillwatch_detector_set_empty_scene(handle(), &picture));
  }
  void reset() { detail::check(stillwatch_detector_reset(handle())); }
  void restart(Layout layout) { detail::check(stillwatch_detector_restart(handle(), layout)); }
  void restart_at_next_frame() { detail::check(stillwatch_detector_restart_at_next_frame(handle())); }
  void reset_counts() { detail::check(stillwatch_detector_reset_counts(handle())); }
  void remove_zone(const std::string &name) {
    detail::check(stillwatch_detector_remove_zone(handle(), name.c_str()));
  }
  void remove_line(const std::string &name) {
    detail::check(stillwatch_detector_remove_line(handle(), name.c_str()));
  }

  void set(const std::string &key, const std::string &value) {
    detail::check(stillwatch_detector_set(handle(), key.c_str(), value.c_str()));
  }
  void reconfigure(const Config &config) {
    detail::check(stillwatch_detector_reconfigure(handle(), config.handle()));
  }
  Config config() const {
    return Config(detail::make(stillwatch_config_free, stillwatch_detector_config, handle()));
  }

  stillwatch_detector *handle() noexcept { return handle_.get(); }
  const stillwatch_detector *handle() const noexcept { return handle_.get(); }

 private:
  explicit Detector(detail::Owner<stillwatch_detector> handle) : handle_(std::move(handle)) {}

  template <class Function, class... Arguments>
  void write(Function function, Output out, Arguments... arguments) const {
    detail::check(function(handle(), arguments..., out.data, out.size, out.stride));
  }

  detail::Owner<stillwatch_detector> handle_;
};

class CropStore {
 public:
  explicit CropStore(Layout layout, uint32_t longest_side = 640)
      : handle_(detail::make(stillwatch_crop_store_free, stillwatch_crop_store_new, layout,
                             longest_side)) {}

  void observe(const stillwatch_frame &frame, const Detector &detector) {
    detail::check(stillwatch_crop_store_observe(handle_.get(), &frame, detector.handle()));
  }
  std::vector<Crop> crops(uint64_t id) const {
    return detail::list<Crop>(stillwatch_crop_store_crop, handle_.get(), id);
  }
  void write(uint64_t id, size_t index, stillwatch_format format, Output out,
             stillwatch_range range = STILLWATCH_RANGE_USUAL) const {
    detail::check(stillwatch_crop_store_write(handle_.get(), id, index, format, range, out.data,
                                              out.size, out.stride));
  }

 private:
  detail::Owner<stillwatch_crop_store> handle_;
};

// Times are since 1970, as system_clock::now().time_since_epoch() gives them.
class OnvifWriter {
 public:
  explicit OnvifWriter(const std::string &source)
      : handle_(detail::make(stillwatch_onvif_writer_free, stillwatch_onvif_writer_new,
                             source.c_str())) {}

  std::string write(const Detector &detector, Nanoseconds utc) {
    return detail::bytes(stillwatch_onvif_writer_write, handle_.get(), detector.handle(), utc.count());
  }
  std::string write_signal(bool lost, Nanoseconds utc) {
    return detail::bytes(stillwatch_onvif_writer_write_signal, handle_.get(), lost, utc.count());
  }

 private:
  detail::Owner<stillwatch_onvif_writer> handle_;
};

class Mixture {
 public:
  explicit Mixture(Layout layout, const Config &config = Config())
      : handle_(detail::make(stillwatch_mixture_free, stillwatch_mixture_new, layout,
                             config.handle())) {}

  void apply(const stillwatch_frame &frame, Nanoseconds elapsed) {
    detail::check(stillwatch_mixture_apply(handle_.get(), &frame, elapsed.count()));
  }
  void write_classes(Output out) const {
    detail::check(stillwatch_mixture_write_classes(handle_.get(), out.data, out.size, out.stride));
  }
  void write_background(stillwatch_format format, Output out,
                        stillwatch_range range = STILLWATCH_RANGE_USUAL) const {
    detail::check(stillwatch_mixture_write_background(handle_.get(), format, range, out.data,
                                                      out.size, out.stride));
  }

 private:
  detail::Owner<stillwatch_mixture> handle_;
};

class Chamfer {
 public:
  explicit Chamfer(Layout layout)
      : handle_(detail::make(stillwatch_chamfer_free, stillwatch_chamfer_new, layout)) {}

  Evidence measure(const stillwatch_frame &frame, const stillwatch_frame &background,
                   const Plane &mask, Rect bounds, float ratio = 1.5f) {
    return detail::value<Evidence>(stillwatch_chamfer_measure, handle_.get(), &frame, &background,
                                   &mask, bounds, ratio);
  }

 private:
  detail::Owner<stillwatch_chamfer> handle_;
};

class Pace {
 public:
  Pace &set(const std::string &key, const std::string &value) {
    detail::check(stillwatch_pace_set(handle_.get(), key.c_str(), value.c_str()));
    return *this;
  }
  const stillwatch_pace *handle() const noexcept { return handle_.get(); }

 private:
  detail::Owner<stillwatch_pace> handle_ = detail::make(stillwatch_pace_free, stillwatch_pace_new);
};

class Observation {
 public:
  explicit Observation(const Detector &detector) {
    detail::check(stillwatch_observation_from_detector(handle(), detector.handle()));
  }
  Observation(Nanoseconds time, float foreground) {
    detail::check(stillwatch_observation_set(handle(), time.count(), foreground));
  }

  void add_event(const std::string &name, stillwatch_event event) {
    event.struct_size = sizeof event;
    detail::check(stillwatch_observation_add_event(handle(), name.c_str(), &event));
  }
  stillwatch_observation *handle() noexcept { return handle_.get(); }
  const stillwatch_observation *handle() const noexcept { return handle_.get(); }

 private:
  detail::Owner<stillwatch_observation> handle_ =
      detail::make(stillwatch_observation_free, stillwatch_observation_new);
};

class Scheduler {
 public:
  explicit Scheduler(const Pace &pace = Pace())
      : handle_(detail::make(stillwatch_scheduler_free, stillwatch_scheduler_new, pace.handle())) {}

  std::optional<Shot> push(const Observation &observation,
                           double max_speed = std::numeric_limits<double>::infinity()) {
    Shot shot = detail::value<Shot>(stillwatch_scheduler_push, handle_.get(), observation.handle(),
                                    max_speed);
    return shot.kept ? std::optional(shot) : std::nullopt;
  }
  Nanoseconds length() const {
    uint64_t length_ns = 0;
    detail::check(stillwatch_scheduler_length(handle_.get(), &length_ns));
    return Nanoseconds(length_ns);
  }

 private:
  detail::Owner<stillwatch_scheduler> handle_;
};

class IndexWriter {
 public:
  explicit IndexWriter(const Config &config)
      : handle_(detail::make(stillwatch_index_writer_free, stillwatch_index_writer_new,
                             config.handle())) {}

  // `started` is the time since 1970 in UTC, or zero if it is not known.
  void begin_source(Source source, Nanoseconds started = {}, int32_t utc_offset = 0) {
    source.struct_size = sizeof source;
    detail::check(stillwatch_index_writer_begin_dated_source(handle_.get(), &source,
                                                             started.count(), utc_offset));
  }
  void push(const Observation &observation) {
    detail::check(stillwatch_index_writer_push(handle_.get(), observation.handle()));
  }
  void flush() { detail::check(stillwatch_index_writer_flush(handle_.get())); }
  std::string take() { return detail::bytes(stillwatch_index_writer_take, handle_.get()); }
  std::string finish() { return detail::bytes(stillwatch_index_writer_finish, handle_.get()); }

 private:
  detail::Owner<stillwatch_index_writer> handle_;
};

class Query {
 public:
  Query &set(const std::string &key, const std::string &value) {
    detail::check(stillwatch_query_set(handle_.get(), key.c_str(), value.c_str()));
    return *this;
  }
  const stillwatch_query *handle() const noexcept { return handle_.get(); }

 private:
  detail::Owner<stillwatch_query> handle_ =
      detail::make(stillwatch_query_free, stillwatch_query_new);
};

class Index {
 public:
  explicit Index(std::string_view bytes)
      : handle_(detail::make(stillwatch_index_free, stillwatch_index_parse, bytes.data(),
                             bytes.size())) {}

  Extent extent() const { return detail::value<Extent>(stillwatch_index_extent, handle()); }
  std::vector<Event> events() const {
    auto event = [this](size_t number, stillwatch_event *out) {
      return stillwatch_index_event(handle(), number, out, nullptr);
    };
    return detail::list<stillwatch_event, Event>(event);
  }
  std::vector<Source> sources() const {
    return detail::list<Source>(stillwatch_index_source, handle());
  }
  std::vector<Hit> search(const Query &query) const {
    auto hits = detail::make(stillwatch_hits_free, stillwatch_index_search, handle(), query.handle());
    return detail::list<Hit>(stillwatch_hits_get, hits.get());
  }
  // The wall clock at `time`, as the time since 1970 in UTC, if it is known.
  std::optional<Nanoseconds> utc(Nanoseconds time) const {
    uint64_t utc_ns = 0;
    bool is_known = detail::check(stillwatch_index_utc(handle(), time.count(), &utc_ns));
    return is_known ? std::optional(Nanoseconds(utc_ns)) : std::nullopt;
  }
  const stillwatch_index *handle() const noexcept { return handle_.get(); }

 private:
  detail::Owner<stillwatch_index> handle_;
};

class Schedule {
 public:
  explicit Schedule(const Index &index, const Pace &pace = Pace(), Nanoseconds length = {})
      : handle_(detail::make(stillwatch_schedule_free, stillwatch_schedule_new, index.handle(),
                             pace.handle(), length.count())) {}

  Extent extent() const { return detail::value<Extent>(stillwatch_schedule_extent, handle_.get()); }
  std::vector<Shot> shots() const {
    return detail::list<Shot>(stillwatch_schedule_shot, handle_.get());
  }

 private:
  detail::Owner<stillwatch_schedule> handle_;
};

}  // namespace stillwatch

#endif  // STILLWATCH_HPP
