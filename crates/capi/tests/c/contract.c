// The C ABI as a C program meets it. The argument names the test to run; with none, all that can
// share a process do.

#define _POSIX_C_SOURCE 200809L
#include <dirent.h>
#include <math.h>
#include <pthread.h>
#include <sys/resource.h>

#include "support.h"

enum { BAG_FROM = 30, NEVER = 1 << 30, ON_BAG = (BAG_Y + 7) * WIDTH + BAG_X + 7 };

typedef struct {
  stillwatch_detector *detector;
  int camera, bag_from, frames;
  uint64_t hash;  // of every mask and event so far
  int events[16];
  uint8_t mask[WIDTH * HEIGHT];
} Stream;

static Stream open_stream(int camera, int bag_from) {
  Stream stream = {.camera = camera, .bag_from = bag_from};
  OK(stillwatch_detector_new(LAYOUT, NULL, &stream.detector));
  OK(stillwatch_detector_set(stream.detector, "alarm_after", "3"));
  return stream;
}

static void mix(Stream *stream, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++)
    stream->hash = (stream->hash ^ ((const uint8_t *)data)[i]) * 1099511628211u + 1;
}

static void play(Stream *stream, int frames) {
  Picture picture;
  while (frames--) {
    stillwatch_frame frame = render(&picture, stream->camera, stream->frames++, stream->bag_from);
    OK(stillwatch_detector_apply(stream->detector, &frame));
    OK(stillwatch_detector_write_mask(stream->detector, stream->mask, sizeof stream->mask, WIDTH));
    mix(stream, stream->mask, sizeof stream->mask);
    stillwatch_event event = {.struct_size = sizeof event};
    for (size_t i = 0; stillwatch_detector_event(stream->detector, i, &event) == STILLWATCH_OK; i++) {
      CHECK(strcmp(stillwatch_event_name(event.kind), "unknown") != 0);
      mix(stream, &event, offsetof(stillwatch_event, zone));
      stream->events[event.kind]++;
    }
  }
}

static stillwatch_buffer state_of(const Stream *stream) {
  stillwatch_buffer state;
  OK(stillwatch_detector_snapshot(stream->detector, &state));
  return state;
}

// Ends a stream that must be, byte for byte, as it was when `before` was taken, and still work.
static void close_untouched(Stream *stream, stillwatch_buffer before) {
  stillwatch_buffer after = state_of(stream);
  CHECK(after.size == before.size && memcmp(after.data, before.data, after.size) == 0);
  stillwatch_buffer_free(&before);
  stillwatch_buffer_free(&after);
  play(stream, 1);
  stillwatch_detector_free(stream->detector);
}

static stillwatch_info info_of(const stillwatch_detector *detector) {
  stillwatch_info info = {.struct_size = sizeof info};
  OK(stillwatch_detector_info(detector, &info));
  return info;
}

static void a_bag_is_masked_reported_listed_and_dismissed(void) {
  Stream stream = open_stream(0, BAG_FROM);
  OK(stillwatch_detector_set(stream.detector, "zone.hall.polygon", "0,0 94,0 94,64 0,64"));
  CHECK(!info_of(stream.detector).warm);
  while (!stream.events[STILLWATCH_EVENT_ABANDONED] && stream.frames < 100) play(&stream, 1);

  stillwatch_event event = {.struct_size = sizeof event};
  for (size_t i = 0; event.kind != STILLWATCH_EVENT_ABANDONED; i++)
    OK(stillwatch_detector_event(stream.detector, i, &event));
  CHECK(event.frame + 1 == (uint64_t)stream.frames && event.time_ns == event.frame * 100000000);
  CHECK(event.since_ns >= 2500000000u && event.time_ns - event.since_ns >= 3000000000u);
  CHECK(abs((int)event.bounds.x - BAG_X) <= 2 && abs((int)event.bounds.height - BAG_SIDE) <= 4);
  CHECK(event.zone.index == 0 && strcmp(event.zone.name, "hall") == 0);

  stillwatch_object object = {.struct_size = sizeof object};
  OK(stillwatch_detector_object(stream.detector, 0, &object));
  CHECK(object.id == event.id && object.abandoned && object.since_ns == event.since_ns);
  CHECK(stillwatch_detector_object(stream.detector, 1, &object) == STILLWATCH_END);

  stillwatch_info info = info_of(stream.detector);
  CHECK(info.warm && info.frames == event.frame + 1 && info.foreground > 150 && info.level[0]);
  uint8_t pixels[WIDTH * HEIGHT];
  OK(stillwatch_detector_write_classes(stream.detector, pixels, sizeof pixels, WIDTH));
  CHECK(stream.mask[ON_BAG] == 255 && pixels[ON_BAG] == STILLWATCH_CLASS_STATIC);
  OK(stillwatch_detector_write_mask_and_shadows(stream.detector, pixels, sizeof pixels, WIDTH));
  CHECK(pixels[ON_BAG] == 255);
  OK(stillwatch_detector_write_background(stream.detector, STILLWATCH_FORMAT_GRAY8,
                                          STILLWATCH_RANGE_LIMITED, pixels, sizeof pixels, WIDTH));
  CHECK(pixels[ON_BAG] > 125 && pixels[ON_BAG] < 155);

  FAILS(stillwatch_detector_dismiss(stream.detector, 999), NOT_FOUND, "999");
  OK(stillwatch_detector_dismiss(stream.detector, event.id));
  play(&stream, 20);
  CHECK(stream.mask[ON_BAG] == 0 && !stream.events[STILLWATCH_EVENT_CLEARED]);
  stillwatch_detector_free(stream.detector);
}

static Stream open_with(const char *preset, const char *first_switch, const char *second_switch) {
  Stream stream = {.bag_from = NEVER};
  stillwatch_config *config;
  OK(stillwatch_config_new(preset, &config));
  OK(stillwatch_config_set(config, first_switch, "on"));
  OK(stillwatch_config_set(config, second_switch, "on"));
  OK(stillwatch_detector_new(LAYOUT, config, &stream.detector));
  stillwatch_config_free(config);
  return stream;
}

static void a_walker_gives_motion_a_blob_a_track_and_probability(void) {
  Stream stream = open_with("default", "tracking", "probability");
  play(&stream, 105);
  int moving = 0;
  OK(stillwatch_detector_in_motion(stream.detector, NULL, &moving));
  CHECK(moving && stream.events[STILLWATCH_EVENT_MOTION_START] > stream.events[STILLWATCH_EVENT_MOTION_END]);
  FAILS(stillwatch_detector_in_motion(stream.detector, "door", &moving), CONFIG, "door");

  stillwatch_blob blob = {.struct_size = sizeof blob};
  OK(stillwatch_detector_blob(stream.detector, 0, &blob));
  CHECK(blob.moving && blob.area == info_of(stream.detector).foreground);
  int x = (int)blob.centroid_x, y = (int)blob.centroid_y;
  CHECK(abs(x - 57) <= 2 && abs(y - 22) <= 2);
  stillwatch_track track = {.struct_size = sizeof track};
  OK(stillwatch_detector_track(stream.detector, 0, &track));
  CHECK(track.id > 0 && track.kind == STILLWATCH_TRACK_PEDESTRIAN && track.state == STILLWATCH_STATE_VISIBLE);
  CHECK(track.velocity_x > 20 && track.velocity_x < 40 && abs((int)track.bounds.x - 52) <= 4);
  CHECK(stillwatch_detector_track(stream.detector, 1, &track) == STILLWATCH_END);

  uint8_t cells[18][22], probability[HEIGHT][WIDTH];
  OK(stillwatch_detector_write_motion_cells(stream.detector, *cells, sizeof cells, sizeof *cells));
  CHECK(cells[y * 18 / HEIGHT][x * 22 / WIDTH] == 255 && cells[17][0] == 0);
  OK(stillwatch_detector_write_probability(stream.detector, *probability, sizeof probability, WIDTH));
  CHECK(probability[y][x] > 200 && probability[60][5] < 50);
  stillwatch_detector_free(stream.detector);
}

#ifndef FIRMWARE
static void an_alarm_has_crops_and_skipped_frames_are_counted(void) {
  stillwatch_detector *detector;
  stillwatch_crop_store *store;
  OK(stillwatch_detector_new(LAYOUT, NULL, &detector));
  OK(stillwatch_detector_set(detector, "alarm_after", "4"));
  OK(stillwatch_crop_store_new(LAYOUT, 640, &store));
  stillwatch_event event = {.struct_size = sizeof event};
  Picture picture;
  int number = 0;
  for (; event.id == 0; number++) {
    CHECK(number < 200);
    stillwatch_frame frame = render(&picture, 0, number, 40);
    if (number == 10) {
      OK(stillwatch_detector_skip(detector, &frame.timestamp_ns));
      continue;
    }
    OK(stillwatch_detector_apply(detector, &frame));
    OK(stillwatch_crop_store_observe(store, &frame, detector));
    for (size_t index = 0; event.id == 0; index++)
      if (stillwatch_detector_event(detector, index, &event) != STILLWATCH_OK) break;
  }
  CHECK(event.frame == (uint64_t)number - 1);

  stillwatch_crop crop = {.struct_size = sizeof crop};
  uint8_t grey[WIDTH * HEIGHT];
  for (uint32_t index = 0; index < 3; index += 2) {
    OK(stillwatch_crop_store_crop(store, event.id, index, &crop));
    OK(stillwatch_crop_store_write(store, event.id, index, STILLWATCH_FORMAT_GRAY8, 0, grey,
                                   sizeof grey, crop.width));
    uint8_t on_bag = grey[(BAG_Y + 7 - crop.bounds.y) * crop.width + BAG_X + 7 - crop.bounds.x];
    CHECK(crop.kind == index && (on_bag < 50) == (crop.kind == STILLWATCH_CROP_ALARM));
  }
  CHECK(stillwatch_crop_store_crop(store, event.id, 3, &crop) == STILLWATCH_END);
  FAILS(stillwatch_crop_store_write(store, 99, 0, 0, 0, grey, sizeof grey, WIDTH), ARGUMENT, "99");
  FAILS(stillwatch_crop_store_observe(store, NULL, detector), NULL, "frame");
  stillwatch_crop_store_free(store);
  stillwatch_detector_free(detector);
}
#endif

static void depth_finds_what_the_picture_cannot(void) {
  Stream stream = open_with("sgmm", "depth", "motion"), flat = open_stream(0, NEVER);
  static uint16_t depth[HEIGHT][STRIDE];
  Picture picture;
  for (int number = 0; number < 24; number++) {
    for (int y = 0; y < HEIGHT; y++)
      for (int x = 0; x < WIDTH; x++) depth[y][x] = number == 23 && y > 40 && abs(x - 47) < 9 ? 1500 : 3000;
    stillwatch_frame frame = render(&picture, 0, number, NEVER);
    frame.depth = (stillwatch_plane){depth, sizeof depth, sizeof *depth};
    OK(stillwatch_detector_apply(stream.detector, &frame));
    FAILS(stillwatch_detector_apply(flat.detector, &frame), CONFIG, "`depth`");
  }
  OK(stillwatch_detector_write_mask(stream.detector, stream.mask, sizeof stream.mask, WIDTH));
  CHECK(stream.mask[ON_BAG] && !stream.mask[0]);
  FAILS(stillwatch_detector_write_probability(flat.detector, flat.mask, sizeof flat.mask, WIDTH), CONFIG, "`probability`");
  stillwatch_detector_free(stream.detector);
  stillwatch_detector_free(flat.detector);
}

static void the_host_can_steer_the_model(void) {
  Stream stream = open_stream(0, 0);
  Picture picture;
  stillwatch_frame empty = render(&picture, 0, 0, NEVER);
  OK(stillwatch_detector_set_empty_scene(stream.detector, &empty));
  OK(stillwatch_detector_set_frozen(stream.detector, 1));
  play(&stream, 1);
  CHECK(stream.mask[ON_BAG] && info_of(stream.detector).warm && info_of(stream.detector).frozen);
  OK(stillwatch_detector_set_frozen(stream.detector, 0));

  static uint8_t lower[STRIDE * HEIGHT];
  memset(lower + STRIDE * 40, 1, STRIDE * 24);
  stillwatch_plane mask = {lower, sizeof lower, STRIDE};
  OK(stillwatch_detector_set_do_not_learn_mask(stream.detector, &mask));
  play(&stream, 1);
  CHECK(stream.mask[ON_BAG]);
  OK(stillwatch_detector_set_ignore_mask(stream.detector, &mask));
  play(&stream, 1);
  CHECK(!stream.mask[ON_BAG]);
  OK(stillwatch_detector_set_ignore_mask(stream.detector, NULL));
  OK(stillwatch_detector_set_do_not_learn_mask(stream.detector, NULL));
  OK(stillwatch_detector_reset(stream.detector));
  CHECK(!info_of(stream.detector).warm && info_of(stream.detector).frames == 3);
  stillwatch_detector_free(stream.detector);
}

static void settings_go_by_key_and_value(void) {
  stillwatch_config *config, *copy;
  stillwatch_buffer text;
  FAILS(stillwatch_config_new("fast", &config), CONFIG, "embedded");
  OK(stillwatch_preset_name(0, &text));
  OK(stillwatch_config_new(text.data, &config));
  stillwatch_buffer_free(&text);
  CHECK(stillwatch_preset_name(99, &text) == STILLWATCH_END);
  FAILS(stillwatch_config_set(config, "alarm_afer", "5"), CONFIG, "alarm_after");
  FAILS(stillwatch_config_set(config, "alarm_after", "soon"), CONFIG, "soon");
  FAILS(stillwatch_config_set(config, "alarm_after", "\xff"), ARGUMENT, "UTF-8");

  size_t bytes, fewer;
  OK(stillwatch_detector_memory_needed(LAYOUT, config, &bytes));
  stillwatch_detector *detector;
  OK(stillwatch_detector_new(LAYOUT, config, &detector));
  OK(stillwatch_config_set(config, "alarm_after", "7.5"));
  OK(stillwatch_detector_reconfigure(detector, config));
  OK(stillwatch_detector_config(detector, &copy));
  OK(stillwatch_config_get(copy, "alarm_after", &text));
  CHECK(text.size == 3 && strcmp(text.data, "7.5") == 0);
  stillwatch_buffer_free(&text);
  stillwatch_buffer_free(&text);

  size_t keys = 0;
  for (; stillwatch_config_key(copy, keys, &text) == STILLWATCH_OK; keys++)
    stillwatch_buffer_free(&text);
  CHECK(keys > 10);
  OK(stillwatch_config_set(config, "analysis_pixels", "1000"));
  FAILS(stillwatch_detector_reconfigure(detector, config), CONFIG, "analysis_pixels");
  OK(stillwatch_detector_memory_needed(LAYOUT, config, &fewer));
  CHECK(fewer < bytes);
  CHECK(stillwatch_abi_version() == STILLWATCH_ABI_VERSION && strchr(stillwatch_version(), '.'));
  stillwatch_detector_free(detector);
  stillwatch_config_free(config);
  stillwatch_config_free(copy);
}

static void null_is_refused_by_name(void) {
  Stream stream = open_stream(0, NEVER);
  stillwatch_detector *detector = stream.detector;
  stillwatch_buffer before = state_of(&stream), text;
  stillwatch_event event = {.struct_size = sizeof event};
  stillwatch_config *config;
  Picture picture;
  stillwatch_frame frame = render(&picture, 0, 0, NEVER);
  stillwatch_plane hollow = {NULL, WIDTH * HEIGHT, WIDTH};

  FAILS(stillwatch_config_new(NULL, &config), NULL, "preset");
  FAILS(stillwatch_config_new("default", NULL), NULL, "out");
  FAILS(stillwatch_config_set(NULL, "a", "b"), NULL, "config");
  FAILS(stillwatch_config_get(NULL, "a", &text), NULL, "config");
  FAILS(stillwatch_detector_new(LAYOUT, NULL, NULL), NULL, "out");
  FAILS(stillwatch_detector_memory_needed(LAYOUT, NULL, NULL), NULL, "out");
  FAILS(stillwatch_detector_apply(NULL, &frame), NULL, "detector");
  FAILS(stillwatch_detector_apply(detector, NULL), NULL, "frame");
  FAILS(stillwatch_detector_write_mask(detector, NULL, 1 << 20, WIDTH), NULL, "out");
  FAILS(stillwatch_detector_event(detector, 0, NULL), NULL, "out");
  FAILS(stillwatch_detector_event(NULL, 0, &event), NULL, "detector");
  FAILS(stillwatch_detector_set(detector, NULL, "1"), NULL, "key");
  FAILS(stillwatch_detector_set(detector, "warm_up", NULL), NULL, "value");
  FAILS(stillwatch_detector_reconfigure(detector, NULL), NULL, "config");
  FAILS(stillwatch_detector_set_ignore_mask(detector, &hollow), NULL, "mask.data");
  FAILS(stillwatch_detector_set_empty_scene(detector, NULL), NULL, "picture");
  FAILS(stillwatch_detector_snapshot(detector, NULL), NULL, "out");
  FAILS(stillwatch_detector_restore(NULL, 9, 0, &detector), NULL, "snapshot");
  FAILS(stillwatch_detector_reset(NULL), NULL, "detector");
#ifndef FIRMWARE
  FAILS(stillwatch_mixture_apply(NULL, &frame, 0), NULL, "mixture");
#endif
  frame.planes[0].data = NULL;
  FAILS(stillwatch_detector_apply(detector, &frame), NULL, "planes[0].data");

  stillwatch_config_free(NULL);
  stillwatch_detector_free(NULL);
#ifndef FIRMWARE
  stillwatch_mixture_free(NULL);
  stillwatch_chamfer_free(NULL);
#endif
  stillwatch_buffer_free(NULL);
  CHECK(detector == stream.detector);
  close_untouched(&stream, before);
}

#define REFUSED(change, status, text)                                       \
  do {                                                                      \
    stillwatch_frame frame = good;                                          \
    change;                                                                 \
    FAILS(stillwatch_detector_apply(stream.detector, &frame), status, text); \
  } while (0)

static void bad_frames_and_buffers_leave_the_detector_untouched(void) {
  Stream stream = open_stream(0, NEVER);
  play(&stream, 5);
  stillwatch_buffer before = state_of(&stream);
  Picture picture;
  stillwatch_frame good = render(&picture, 0, 5, NEVER);
  static uint16_t depth[WIDTH * HEIGHT + 1];

  REFUSED(frame.struct_size = 0, ARGUMENT, "struct_size");
  REFUSED(frame.layout.format = 99, ARGUMENT, "99 is not a known pixel format");
  REFUSED(frame.range = 3, ARGUMENT, "range");
  REFUSED(frame.bit_depth = 17, ARGUMENT, "17");
  REFUSED(frame.reserved = 1, ARGUMENT, "reserved");
  REFUSED(frame.layout.width = 0, BUFFER, "empty");
  REFUSED(frame.layout.width = UINT32_MAX, BUFFER, "limit");
  REFUSED(frame.planes[0].size = STRIDE * HEIGHT, BUFFER, "plane 1");
  REFUSED(frame.planes[0].size = SIZE_MAX, BUFFER, "cannot be");
  REFUSED(frame.planes[0].stride = WIDTH - 1, BUFFER, "stride");
  REFUSED(frame.planes[0].stride = SIZE_MAX / 2, BUFFER, "overflows");
  REFUSED(frame.planes[0].stride = (size_t)-STRIDE, BUFFER, "overflows");
  REFUSED(frame.depth = ((stillwatch_plane){depth, 100, 2 * WIDTH}), BUFFER, "100");
  REFUSED(frame.depth = ((stillwatch_plane){(char *)depth + 1, sizeof depth - 1, 2 * WIDTH}), ARGUMENT, "even");

  memset(stream.mask, 7, sizeof stream.mask);
  FAILS(stillwatch_detector_write_mask(stream.detector, stream.mask, 99, WIDTH), BUFFER, "99");
  FAILS(stillwatch_detector_write_classes(stream.detector, stream.mask, sizeof stream.mask, SIZE_MAX), BUFFER, "overflows");
  FAILS(stillwatch_detector_write_background(stream.detector, STILLWATCH_FORMAT_RGB, 0, stream.mask, sizeof stream.mask, 3 * WIDTH), BUFFER, "needs");
  CHECK(stream.mask[0] == 7);
  stillwatch_plane mask = {stream.mask, sizeof stream.mask - 1, WIDTH};
  FAILS(stillwatch_detector_set_ignore_mask(stream.detector, &mask), BUFFER, "needs");
  close_untouched(&stream, before);
}

static void separate_planes_and_padded_output_give_the_same_mask(void) {
  Stream whole = open_stream(0, 3), split = open_stream(0, 3);
  uint8_t padded[STRIDE * HEIGHT];
  memset(padded, 7, sizeof padded);
  for (int number = 0; number < 4; number++) {
    Picture picture, chroma;
    stillwatch_frame frame = render(&picture, 0, number, 3);
    chroma = picture;
    memset(picture.bytes + STRIDE * HEIGHT, number * 60, STRIDE * HEIGHT / 2);
    frame.planes[1] = (stillwatch_plane){chroma.bytes + STRIDE * HEIGHT, STRIDE * HEIGHT / 2, STRIDE};
    OK(stillwatch_detector_apply(split.detector, &frame));
  }
  play(&whole, 4);
  OK(stillwatch_detector_write_mask(split.detector, padded, sizeof padded, STRIDE));
  CHECK(whole.mask[ON_BAG]);
  for (int y = 0; y < HEIGHT; y++)
    CHECK(!memcmp(padded + y * STRIDE, whole.mask + y * WIDTH, WIDTH) && padded[y * STRIDE + WIDTH] == 7);
  stillwatch_detector_free(whole.detector);
  stillwatch_detector_free(split.detector);
}

static void structs_from_a_newer_header_work(void) {
  Stream stream = open_stream(0, NEVER);
  Picture picture;
  struct { stillwatch_frame known; uint64_t added; } frame = {render(&picture, 0, 0, NEVER), 1};
  struct { stillwatch_info known; uint64_t added; } info = {{.struct_size = sizeof info}, 1};
  frame.known.struct_size = sizeof frame;
  FAILS(stillwatch_detector_apply(stream.detector, &frame.known), ARGUMENT, "newer");
  frame.added = 0;
  OK(stillwatch_detector_apply(stream.detector, &frame.known));
  OK(stillwatch_detector_info(stream.detector, &info.known));
  CHECK(info.known.struct_size == sizeof info && info.known.frames == 1 && info.added == 0);
  stillwatch_detector_free(stream.detector);
}

static void failed_allocation_is_a_status(void) {
  stillwatch_layout huge = {STILLWATCH_FORMAT_NV12, 8192, 4320}, large = {STILLWATCH_FORMAT_NV12, 1920, 1080};
  Stream stream = open_stream(0, NEVER), big = {0};
  OK(stillwatch_detector_new(large, NULL, &big.detector));
  // Noise makes a snapshot that no coding can shrink.
  static uint8_t noise[1920 * 1080 * 3 / 2];
  for (size_t at = 0; at < sizeof noise; at++) noise[at] = (uint8_t)rand();
  stillwatch_frame frame = {.struct_size = sizeof frame, .layout = large, .planes = {{noise, sizeof noise, 1920}}};
  OK(stillwatch_detector_apply(big.detector, &frame));
  stillwatch_buffer before = state_of(&stream), snapshot = state_of(&big), unwritten = {0};

  size_t pages, needed;
  FILE *usage = fopen("/proc/self/statm", "r");
  CHECK(usage && fscanf(usage, "%zu", &pages) == 1 && fclose(usage) == 0);
  struct rlimit limit = {pages * 4096 + (4 << 20), pages * 4096 + (4 << 20)};
  CHECK(setrlimit(RLIMIT_AS, &limit) == 0);

  stillwatch_detector *none = NULL;
  stillwatch_mixture *no_mixture = NULL;
  OK(stillwatch_detector_memory_needed(huge, NULL, &needed));
  CHECK(needed > 100 << 20);
  FAILS(stillwatch_detector_new(huge, NULL, &none), MEMORY, "could not allocate");
  FAILS(stillwatch_detector_restart(stream.detector, huge), MEMORY, "could not allocate");
  FAILS(stillwatch_detector_snapshot(big.detector, &unwritten), MEMORY, "could not allocate");
  FAILS(stillwatch_detector_restore(snapshot.data, snapshot.size, 0, &none), MEMORY, "could not allocate");
#ifndef FIRMWARE
  FAILS(stillwatch_mixture_new(huge, NULL, &no_mixture), MEMORY, "could not allocate");
#endif
  CHECK(!none && !no_mixture && !unwritten.data);
  stillwatch_buffer_free(&snapshot);
  stillwatch_detector_free(big.detector);
  close_untouched(&stream, before);
}

static void case_18_another_layout_is_an_error_until_one_restart(void) {
  Stream stream = open_stream(0, NEVER), other = open_stream(0, NEVER);
  play(&stream, 30);
  play(&other, 30);
  stillwatch_buffer before = state_of(&stream);
  Picture picture;
  stillwatch_frame frame = render(&picture, 0, 30, NEVER);
  frame.layout = (stillwatch_layout){STILLWATCH_FORMAT_GRAY8, 80, 60};
  FAILS(stillwatch_detector_apply(stream.detector, &frame), LAYOUT_CHANGED, "94×64 NV12");
  CHECK(strstr(stillwatch_last_error(), "80×60 GRAY8"));
  close_untouched(&stream, before);

  OK(stillwatch_detector_restart(other.detector, frame.layout));
  OK(stillwatch_detector_apply(other.detector, &frame));
  stillwatch_event event = {.struct_size = sizeof event};
  OK(stillwatch_detector_event(other.detector, 0, &event));
  CHECK(event.kind == STILLWATCH_EVENT_SCENE_CHANGE && event.frame == 30);
  CHECK(event.zone.index == -1 && !event.zone.name && info_of(other.detector).layout.width == 80);
  stillwatch_detector_free(other.detector);
}

static void events_and_objects_of_the_first_header_are_not_overrun(void) {
  Stream stream = open_stream(0, BAG_FROM);
  while (!stream.events[STILLWATCH_EVENT_ABANDONED] && stream.frames < 100) play(&stream, 1);
  stillwatch_event event = {.struct_size = 64 + 2 * sizeof(void *), .line = {"untouched", 7}};
  stillwatch_object object = {.struct_size = 40 + 2 * sizeof(void *), .has = 77};
  OK(stillwatch_detector_event(stream.detector, 0, &event));
  OK(stillwatch_detector_object(stream.detector, 0, &object));
  CHECK(event.zone.index == -1 && strcmp(event.line.name, "untouched") == 0 && !event.has);
  CHECK(object.zone.index == -1 && object.has == 77);

  event.struct_size = sizeof event;
  OK(stillwatch_detector_event(stream.detector, 0, &event));
  CHECK(event.has & STILLWATCH_HAS_TIMESTAMP && event.timestamp_ns == event.time_ns && !event.line.name);
  stillwatch_detector_free(stream.detector);
}

static void case_23_a_restored_detector_goes_on_identically(void) {
  Stream original = open_stream(0, 485);
  play(&original, 500);
  Stream restored = original;
  stillwatch_buffer state = state_of(&original);
  FAILS(stillwatch_detector_restore(state.data, state.size - 1, 0, &restored.detector), DATA, "truncated");
  state.data[state.size / 2] ^= 1;
  FAILS(stillwatch_detector_restore(state.data, state.size, 0, &restored.detector), DATA, "checksum");
  state.data[state.size / 2] ^= 1;
  OK(stillwatch_detector_restore(state.data, state.size, 0, &restored.detector));
  stillwatch_buffer_free(&state);

  CHECK(!original.events[STILLWATCH_EVENT_ABANDONED]);
  play(&original, 60);
  play(&restored, 60);
  CHECK(restored.hash == original.hash && restored.events[STILLWATCH_EVENT_ABANDONED] == 1);
  stillwatch_detector_free(original.detector);
  stillwatch_detector_free(restored.detector);
}

// Takes bytes as long as they are the next of a buffer.
static int expect_bytes(void *context, const void *data, size_t size) {
  stillwatch_buffer *rest = context;
  if (size > rest->size || memcmp(rest->data, data, size) != 0) return 28;
  rest->data += size;
  rest->size -= size;
  return 0;
}

static void a_snapshot_streams_to_a_sink_or_is_small(void) {
  Stream stream = open_stream(0, 40);
  play(&stream, 65);
  stillwatch_buffer whole = state_of(&stream), rest = whole, small;
  OK(stillwatch_detector_write_snapshot(stream.detector, expect_bytes, &rest));
  CHECK(rest.size == 0);
  FAILS(stillwatch_detector_write_snapshot(stream.detector, expect_bytes, &rest), SINK, "returned 28");
  FAILS(stillwatch_detector_write_snapshot(stream.detector, NULL, NULL), NULL, "sink");

  OK(stillwatch_detector_small_snapshot(stream.detector, &small));
  CHECK(small.size < whole.size / 2 && !stream.events[STILLWATCH_EVENT_ABANDONED]);
  stillwatch_detector_free(stream.detector);
  OK(stillwatch_detector_restore(small.data, small.size, 0, &stream.detector));
  play(&stream, 80);
  CHECK(stream.events[STILLWATCH_EVENT_ABANDONED] == 1);
  stillwatch_buffer_free(&whole);
  stillwatch_buffer_free(&small);
  stillwatch_detector_free(stream.detector);
}

enum { CAMERAS = 64, HOST_THREADS = 8, CLIP = 90 };

static int threads_in_process(void) {
  DIR *tasks = opendir("/proc/self/task");
  int count = 0;
  for (struct dirent *entry; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static void *play_share(void *first) {
  for (int frame = 0; frame < CLIP; frame++)
    for (int i = 0; i < CAMERAS / HOST_THREADS; i++) play((Stream *)first + i, 1);
  CHECK(stillwatch_last_error()[0] == 0);
  return NULL;
}

static void case_24_many_detectors_are_independent_and_start_no_thread(void) {
  static Stream alone[CAMERAS], interleaved[CAMERAS], threaded[CAMERAS];
  int threads = threads_in_process();
  for (int i = 0; i < CAMERAS; i++) {
    alone[i] = open_stream(i, BAG_FROM);
    play(&alone[i], CLIP);
    stillwatch_detector_free(alone[i].detector);
  }
  for (int i = 0; i < CAMERAS; i++) interleaved[i] = open_stream(i, BAG_FROM);
  for (int i = 0; i < CAMERAS; i++) threaded[i] = open_stream(i, BAG_FROM);
  for (int frame = 0; frame < CLIP; frame++)
    for (int i = 0; i < CAMERAS; i++) play(&interleaved[i], 1);
  CHECK(threads_in_process() == threads);

  // This thread's message must not reach the others.
  FAILS(stillwatch_detector_reset(NULL), NULL, "detector");
  pthread_t hosts[HOST_THREADS];
  for (int i = 0; i < HOST_THREADS; i++)
    CHECK(pthread_create(&hosts[i], NULL, play_share, &threaded[i * CAMERAS / HOST_THREADS]) == 0);
  for (int i = 0; i < HOST_THREADS; i++) CHECK(pthread_join(hosts[i], NULL) == 0);

  CHECK(alone[0].hash != alone[1].hash);
  for (int i = 0; i < CAMERAS; i++) {
    CHECK(interleaved[i].hash == alone[i].hash && threaded[i].hash == alone[i].hash);
    CHECK(alone[i].events[STILLWATCH_EVENT_ABANDONED] == 1);
    stillwatch_detector_free(interleaved[i].detector);
    stillwatch_detector_free(threaded[i].detector);
  }
}

#ifndef FIRMWARE
static void the_mixture_and_the_chamfer_classifier_work_alone(void) {
  stillwatch_mixture *mixture;
  Picture picture, floor;
  OK(stillwatch_mixture_new(LAYOUT, NULL, &mixture));
  stillwatch_frame frame;
  for (int number = 0; number <= 20; number++) {
    frame = render(&picture, 0, number, 20);
    OK(stillwatch_mixture_apply(mixture, &frame, number < 20 ? 100000000 : 0));
  }
  uint8_t classes[WIDTH * HEIGHT];
  FAILS(stillwatch_mixture_write_classes(mixture, classes, 9, WIDTH), BUFFER, "needs");
  OK(stillwatch_mixture_write_classes(mixture, classes, sizeof classes, WIDTH));
  CHECK(classes[ON_BAG] == STILLWATCH_CLASS_MOVING && classes[0] == STILLWATCH_CLASS_BACKGROUND);
  stillwatch_frame background = render(&floor, 0, 0, 0);
  OK(stillwatch_mixture_write_background(mixture, LAYOUT.format, 0, floor.bytes, sizeof floor, STRIDE));

  stillwatch_chamfer *chamfer;
  OK(stillwatch_chamfer_new(LAYOUT, &chamfer));
  stillwatch_plane mask = {classes, sizeof classes, WIDTH};
  stillwatch_rect bag = {BAG_X, BAG_Y, BAG_SIDE, BAG_SIDE}, outside = {UINT32_MAX, 0, UINT32_MAX, 9};
  stillwatch_evidence evidence = {.struct_size = sizeof evidence};
  OK(stillwatch_chamfer_measure(chamfer, &frame, &background, &mask, bag, 1.5f, &evidence));
  CHECK(evidence.verdict == STILLWATCH_VERDICT_NEW_OBJECT && evidence.score > 0);
  OK(stillwatch_chamfer_measure(chamfer, &background, &frame, &mask, bag, 1.5f, &evidence));
  CHECK(evidence.verdict == STILLWATCH_VERDICT_REMOVED_OBJECT && evidence.outline == 4 * BAG_SIDE);
  OK(stillwatch_chamfer_measure(chamfer, &frame, &background, &mask, outside, 1.5f, &evidence));
  CHECK(evidence.verdict == STILLWATCH_VERDICT_UNSURE);
  FAILS(stillwatch_chamfer_measure(chamfer, &frame, &background, &mask, bag, 0, &evidence), ARGUMENT, "ratio");

  frame.layout.width = 90;
  FAILS(stillwatch_mixture_apply(mixture, &frame, 0), LAYOUT_CHANGED, "90×64");
  FAILS(stillwatch_chamfer_measure(chamfer, &frame, &background, &mask, bag, 2, &evidence), LAYOUT_CHANGED, "94×64");
  stillwatch_mixture_free(mixture);
  stillwatch_chamfer_free(chamfer);
}

static void the_complementary_and_dual_models_work_alone(void) {
  const char *presets[] = {"sgmm-sod", "dual"};
  stillwatch_models *models;
  FAILS(stillwatch_models_new(LAYOUT, NULL, &models), NULL, "config");
  stillwatch_config *config;
  OK(stillwatch_config_new("sgmm", &config));
  FAILS(stillwatch_models_new(LAYOUT, config, &models), CONFIG, "static_model");
  stillwatch_config_free(config);

  for (int preset = 0; preset < 2; preset++) {
    OK(stillwatch_config_new(presets[preset], &config));
    OK(stillwatch_models_new(LAYOUT, config, &models));
    stillwatch_config_free(config);
    Picture picture;
    uint8_t classes[WIDTH * HEIGHT];
    for (int number = 0; number <= 150; number++) {
      stillwatch_frame frame = render(&picture, 0, number, 40);
      OK(stillwatch_models_apply(models, &frame, 100000000));
      OK(stillwatch_models_write_classes(models, classes, sizeof classes, WIDTH));
      CHECK(number != 41 || classes[ON_BAG] == STILLWATCH_CLASS_MOVING);
    }
    CHECK(classes[ON_BAG] == STILLWATCH_CLASS_STATIC && classes[0] == STILLWATCH_CLASS_BACKGROUND);

    stillwatch_rect bag = {BAG_X, BAG_Y, BAG_SIDE, BAG_SIDE}, outside = {UINT32_MAX, 0, UINT32_MAX, 9};
    OK(stillwatch_models_absorb(models, outside));
    OK(stillwatch_models_absorb(models, bag));
    stillwatch_frame frame = render(&picture, 0, 151, 40);
    OK(stillwatch_models_apply(models, &frame, 100000000));
    OK(stillwatch_models_write_classes(models, classes, sizeof classes, WIDTH));
    CHECK(classes[ON_BAG] == STILLWATCH_CLASS_BACKGROUND);
    stillwatch_models_free(models);
  }
}

static size_t append(char *file, size_t size, stillwatch_buffer *bytes) {
  memcpy(file + size, bytes->data, bytes->size);
  size += bytes->size;
  stillwatch_buffer_free(bytes);
  return size;
}

static void an_index_is_searched_by_place(void) {
  Stream stream = open_stream(0, BAG_FROM);
  stillwatch_index_writer *writer;
  stillwatch_observation *seen;
  stillwatch_source source = {sizeof source, WIDTH, HEIGHT, 0, RATE, 0, "hall.mkv", ""};
  OK(stillwatch_index_writer_new(NULL, &writer));
  OK(stillwatch_index_writer_begin_dated_source(writer, &source, 5000, 3600));
  OK(stillwatch_observation_new(&seen));
  for (int frame = 0; frame < 130; frame++) {
    play(&stream, 1);
    OK(stillwatch_observation_from_detector(seen, stream.detector));
    OK(stillwatch_index_writer_push(writer, seen));
  }
  stillwatch_buffer bytes;
  stillwatch_index *index;
  uint64_t utc_ns;
  OK(stillwatch_index_writer_finish(writer, &bytes));
  OK(stillwatch_index_parse(bytes.data, bytes.size, &index));
  OK(stillwatch_index_utc(index, 20, &utc_ns));
  CHECK(utc_ns == 5020);

  // The walker passes this box at 10.7 s.
  stillwatch_query *query;
  stillwatch_hits *hits;
  stillwatch_hit hit = {.struct_size = sizeof hit};
  OK(stillwatch_query_new(&query));
  FAILS(stillwatch_query_set(query, "box", "1,2"), CONFIG, "X,Y,W,H");
  OK(stillwatch_query_set(query, "box", "60,10,6,6"));
  OK(stillwatch_query_set(query, "from", "8"));
  OK(stillwatch_index_search(index, query, &hits));
  OK(stillwatch_hits_get(hits, 0, &hit));
  CHECK(hit.kind == STILLWATCH_HIT_ACTIVITY && hit.start_ns < 10700000000u && hit.end_ns > 10700000000u);
  CHECK(stillwatch_hits_get(hits, 1, &hit) == STILLWATCH_END);
  stillwatch_hits_free(hits);

  OK(stillwatch_query_set(query, "box", "0,0,94,64"));
  OK(stillwatch_query_set(query, "from", "0"));
  OK(stillwatch_query_set(query, "change", "true"));
  OK(stillwatch_index_search(index, query, &hits));
  OK(stillwatch_hits_get(hits, 0, &hit));
  CHECK(hit.kind == STILLWATCH_HIT_CAME && hit.id == 1 && abs((int)hit.bounds.x - BAG_X) <= 2);

  stillwatch_hits_free(hits);
  stillwatch_query_free(query);
  stillwatch_index_free(index);
  stillwatch_buffer_free(&bytes);
  stillwatch_observation_free(seen);
  stillwatch_index_writer_free(writer);
  stillwatch_detector_free(stream.detector);
}

static void an_index_is_written_read_and_scheduled(void) {
  static char file[1 << 16];
  size_t size = 0;
  Stream stream = open_stream(0, BAG_FROM);
  stillwatch_config *config;
  stillwatch_index_writer *writer;
  stillwatch_observation *seen;
  stillwatch_buffer bytes;
  OK(stillwatch_detector_config(stream.detector, &config));
  OK(stillwatch_index_writer_new(config, &writer));
  OK(stillwatch_observation_new(&seen));
  stillwatch_source source = {sizeof source, WIDTH, HEIGHT, 0, RATE, 0, "hall.mkv", "abc"};
  OK(stillwatch_index_writer_begin_source(writer, &source));
  stillwatch_event event = {.struct_size = sizeof event, .since_ns = 60000000000u, .zone = {"door", 0}};
  for (uint64_t frame = 0; frame < 1000; frame++) {
    if (frame < 70) play(&stream, 1);
    OK(frame < 70 ? stillwatch_observation_from_detector(seen, stream.detector)
                  : stillwatch_observation_set(seen, frame * 100000000, 0));
    if (frame == 600) OK(stillwatch_observation_add_event(seen, "opened", &event));
    OK(stillwatch_index_writer_push(writer, seen));
    if (frame == 999) OK(stillwatch_index_writer_flush(writer));
    OK(stillwatch_index_writer_take(writer, &bytes));
    size = append(file, size, &bytes);
  }
  stillwatch_index *index;
  stillwatch_extent extent = {.struct_size = sizeof extent};
  OK(stillwatch_index_parse(file, size, &index));
  OK(stillwatch_index_extent(index, &extent));
  CHECK(!extent.complete && extent.frames == 1000 && extent.duration_ns == 99900000000u);
  stillwatch_index_free(index);
  OK(stillwatch_index_writer_finish(writer, &bytes));
  FAILS(stillwatch_index_writer_push(writer, seen), ARGUMENT, "finished");
  FAILS(stillwatch_index_parse("a video", 7, &index), DATA, "not a Stillwatch index");
  OK(stillwatch_index_parse(file, append(file, size, &bytes), &index));

  const char *name, *value;
  size_t alarms = 0;
  for (size_t i = 0; stillwatch_index_event(index, i, &event, &name) == STILLWATCH_OK; i++)
    alarms += event.kind == STILLWATCH_EVENT_ABANDONED && strcmp(name, "abandoned") == 0;
  CHECK(alarms == 1 && !strcmp(name, "opened") && !strcmp(event.zone.name, "door") && event.frame == 600);
  OK(stillwatch_index_source(index, 0, &source));
  CHECK(!strcmp(source.name, "hall.mkv") && !strcmp(source.fingerprint, "abc") && source.width == WIDTH);
  for (size_t i = 0; strcmp(name, "alarm_after"); i++) OK(stillwatch_index_setting(index, i, &name, &value));
  CHECK(strcmp(value, "3") == 0);
  uint64_t time_ns;
  float foreground;
  OK(stillwatch_index_frame(index, 69, &time_ns, &foreground));
  CHECK(time_ns == 6900000000u && foreground > 0.03f);
  OK(stillwatch_observation_from_index(seen, index, 999));
  CHECK(stillwatch_observation_from_index(seen, index, 1000) == STILLWATCH_END);

  stillwatch_schedule *schedule;
  stillwatch_shot shot = {.struct_size = sizeof shot};
  OK(stillwatch_schedule_new(index, NULL, 20000000000u, &schedule));
  OK(stillwatch_schedule_extent(schedule, &extent));
  CHECK(extent.complete && extent.duration_ns > 19000000000u && extent.duration_ns < 21000000000u);
  for (size_t i = 0; shot.frame < 600; i++) OK(stillwatch_schedule_shot(schedule, i, &shot));
  CHECK(shot.frame == 600 && shot.speed == 1);

  stillwatch_schedule_free(schedule);
  stillwatch_index_free(index);
  stillwatch_index_writer_free(writer);
  stillwatch_observation_free(seen);
  stillwatch_config_free(config);
  stillwatch_detector_free(stream.detector);
}

static void the_slowest_cue_sets_a_schedulers_speed(void) {
  stillwatch_pace *pace;
  stillwatch_scheduler *scheduler;
  stillwatch_observation *seen;
  OK(stillwatch_pace_new(&pace));
  FAILS(stillwatch_pace_set(pace, "speed", "10"), CONFIG, "max_speed");
  OK(stillwatch_pace_set(pace, "max_speed", "10"));
  OK(stillwatch_scheduler_new(pace, &scheduler));
  OK(stillwatch_observation_new(&seen));
  stillwatch_shot shot = {.struct_size = sizeof shot};
  FAILS(stillwatch_scheduler_push(scheduler, seen, 0, &shot), ARGUMENT, "max_speed");
  uint64_t kept[2] = {0, 0}, length_ns;
  for (uint64_t frame = 0; frame < 200; frame++) {
    OK(stillwatch_observation_set(seen, frame * 40000000, 0));
    OK(stillwatch_scheduler_push(scheduler, seen, frame < 100 ? INFINITY : 2, &shot));
    kept[frame / 100] += shot.kept;
  }
  OK(stillwatch_scheduler_length(scheduler, &length_ns));
  CHECK(kept[0] == 10 && kept[1] >= 50 && kept[1] <= 51 && length_ns == (10 + kept[1]) * 40000000);
  stillwatch_observation_free(seen);
  stillwatch_scheduler_free(scheduler);
  stillwatch_pace_free(pace);
}
#endif

int main(int argc, char **argv) {
  int ran = 0;
#define TEST(name, shares_a_process) \
  if (argc > 1 ? strcmp(argv[1], #name) == 0 : shares_a_process) name(), ran++
  TEST(a_bag_is_masked_reported_listed_and_dismissed, 1);
#ifndef FIRMWARE
  TEST(an_alarm_has_crops_and_skipped_frames_are_counted, 1);
#endif
  TEST(depth_finds_what_the_picture_cannot, 1);
  TEST(a_walker_gives_motion_a_blob_a_track_and_probability, 1);
  TEST(the_host_can_steer_the_model, 1);
  TEST(settings_go_by_key_and_value, 1);
  TEST(null_is_refused_by_name, 1);
  TEST(bad_frames_and_buffers_leave_the_detector_untouched, 1);
  TEST(separate_planes_and_padded_output_give_the_same_mask, 1);
  TEST(structs_from_a_newer_header_work, 1);
  TEST(events_and_objects_of_the_first_header_are_not_overrun, 1);
  TEST(failed_allocation_is_a_status, 0);
  TEST(case_18_another_layout_is_an_error_until_one_restart, 1);
  TEST(case_23_a_restored_detector_goes_on_identically, 1);
  TEST(a_snapshot_streams_to_a_sink_or_is_small, 1);
  TEST(case_24_many_detectors_are_independent_and_start_no_thread, 0);
#ifndef FIRMWARE
  TEST(the_mixture_and_the_chamfer_classifier_work_alone, 1);
  TEST(the_complementary_and_dual_models_work_alone, 1);
  TEST(an_index_is_searched_by_place, 1);
  TEST(an_index_is_written_read_and_scheduled, 1);
  TEST(the_slowest_cue_sets_a_schedulers_speed, 1);
#endif
  CHECK(ran > 0);
  return EXIT_SUCCESS;
}
