// Prints the events of an NV12 stream with padded rows, as a camera's driver delivers it.
//
//     cc events.c $(pkg-config --cflags --libs stillwatch) -o events && ./events

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <stillwatch.h>
#include <string.h>

enum { WIDTH = 310, HEIGHT = 180, STRIDE = 320, RATE = 10 };

static uint8_t nv12[STRIDE * HEIGHT * 3 / 2];
static uint8_t mask[WIDTH * HEIGHT];

// Stands in for the camera: a tiled floor with sensor noise, and a bag from 3 s to 11 s.
static void capture(int number) {
  int bag = number >= 3 * RATE && number < 11 * RATE;
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      int on_bag = bag && x >= 140 && x < 170 && y >= 100 && y < 124;
      nv12[y * STRIDE + x] = (uint8_t)((on_bag ? 40 : 140 + (x / 16 + y / 16) % 2 * 12) + rand() % 5);
    }
  }
  memset(nv12 + STRIDE * HEIGHT, 128, STRIDE * HEIGHT / 2);
}

static void check(stillwatch_status status) {
  if (status < 0) {
    fprintf(stderr, "stillwatch: %s\n", stillwatch_last_error());
    exit(EXIT_FAILURE);
  }
}

int main(void) {
  stillwatch_layout layout = {STILLWATCH_FORMAT_NV12, WIDTH, HEIGHT};
  stillwatch_config *config;
  stillwatch_detector *detector;
  check(stillwatch_config_new("default", &config));
  check(stillwatch_config_set(config, "alarm_after", "5"));
  check(stillwatch_detector_new(layout, config, &detector));
  stillwatch_config_free(config);

  for (int number = 0; number < 15 * RATE; number++) {
    capture(number);
    stillwatch_frame frame = {
        .struct_size = sizeof frame,
        .layout = layout,
        .planes = {{.data = nv12, .size = sizeof nv12, .stride = STRIDE}},
        .has_timestamp = 1,
        .timestamp_ns = (uint64_t)number * 1000000000 / RATE,
    };
    check(stillwatch_detector_apply(detector, &frame));
    check(stillwatch_detector_write_mask(detector, mask, sizeof mask, WIDTH));

    stillwatch_event event = {.struct_size = sizeof event};
    for (size_t i = 0; stillwatch_detector_event(detector, i, &event) == STILLWATCH_OK; i++) {
      stillwatch_rect box = event.bounds;
      printf("%5.1f s  %-12s id %" PRIu64 "  %" PRIu32 "x%" PRIu32 " at %" PRIu32 ",%" PRIu32 "\n",
             (double)event.time_ns / 1e9, stillwatch_event_name(event.kind), event.id, box.width,
             box.height, box.x, box.y);
    }
  }
  stillwatch_detector_free(detector);
  return EXIT_SUCCESS;
}
