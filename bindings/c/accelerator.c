// Shows where a camera's neural accelerator plugs in. It takes one crop at a time, and answers a few
// frames later.
//
//     cc accelerator.c $(pkg-config --cflags --libs stillwatch) -o accelerator && ./accelerator

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <stillwatch.h>

enum { WIDTH = 320, HEIGHT = 180, RATE = 10, LATENCY = 3, MOST_BOXES = 16 };

static uint8_t grey[WIDTH * HEIGHT];

// Stands in for the camera: a tiled floor with sensor noise, which a dark van crosses.
static void capture(int number) {
  int left = 4 * number - 100;
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      int on_van = x >= left && x < left + 50 && y >= 90 && y < 116;
      grey[y * WIDTH + x] = (uint8_t)((on_van ? 40 : 140 + (x / 16 + y / 16) % 2 * 12) + rand() % 5);
    }
  }
}

// Stands in for the accelerator. Replace these two functions with your driver's calls.

static stillwatch_detection result;
static int busy_for;

// A real one scales the crop to its network's input. This one boxes the dark pixels.
static void accelerator_submit(const uint8_t *crop, size_t stride, uint32_t width, uint32_t height) {
  uint32_t left = width, top = height, right = 0, bottom = 0;
  for (uint32_t y = 0; y < height; y++) {
    for (uint32_t x = 0; x < width; x++) {
      if (crop[y * stride + x] > 90) continue;
      if (x < left) left = x;
      if (y < top) top = y;
      if (x >= right) right = x + 1;
      bottom = y + 1;
    }
  }
  result = (stillwatch_detection){
      (float)left, (float)top, (float)right - (float)left, (float)bottom - (float)top, 0.9f, "van"};
  busy_for = LATENCY;
}

// Returns -1 while it is at work, and then the number of boxes, which are in the crop's pixels.
static int accelerator_poll(stillwatch_detection boxes[MOST_BOXES]) {
  if (--busy_for > 0) return -1;
  boxes[0] = result;
  return result.width > 1;
}

static int check(stillwatch_status status) {
  if (status < 0) {
    fprintf(stderr, "stillwatch: %s\n", stillwatch_last_error());
    exit(EXIT_FAILURE);
  }
  return status == STILLWATCH_OK;
}

int main(void) {
  stillwatch_layout layout = {STILLWATCH_FORMAT_GRAY8, WIDTH, HEIGHT};
  stillwatch_config *config;
  stillwatch_detector *detector;
  check(stillwatch_config_new("default", &config));
  check(stillwatch_config_set(config, "frame_rate", "10"));
  check(stillwatch_config_set(config, "detections", "on"));
  check(stillwatch_detector_new(layout, config, &detector));
  stillwatch_config_free(config);

  stillwatch_request request = {.struct_size = sizeof request};
  int waiting = 0, crops = 0;
  for (int number = 0; number < 7 * RATE; number++) {
    capture(number);
    stillwatch_frame frame = {
        .struct_size = sizeof frame,
        .layout = layout,
        .planes = {{.data = grey, .size = sizeof grey, .stride = WIDTH}},
    };
    check(stillwatch_detector_apply(detector, &frame));

    stillwatch_detection boxes[MOST_BOXES];
    int count = waiting ? accelerator_poll(boxes) : -1;
    if (count >= 0) {
      for (int i = 0; i < count; i++) {
        boxes[i].x += (float)request.area.x;
        boxes[i].y += (float)request.area.y;
      }
      check(stillwatch_detector_add_detections(detector, request.frame, &request.area, boxes,
                                               (size_t)count));
      waiting = 0;
    }
    if (!waiting && check(stillwatch_detector_request(detector, 0, &request))) {
      stillwatch_rect area = request.area;
      accelerator_submit(grey + area.y * WIDTH + area.x, WIDTH, area.width, area.height);
      waiting = 1;
      crops++;
    }
  }

  stillwatch_track track = {.struct_size = sizeof track};
  for (size_t i = 0; check(stillwatch_detector_track(detector, i, &track)); i++) {
    printf("track %" PRIu64 " is a %s\n", track.id, track.label);
  }
  printf("crops in %d frames: %d\n", 7 * RATE, crops);
  stillwatch_detector_free(detector);
  return EXIT_SUCCESS;
}
