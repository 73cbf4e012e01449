// What the C and C++ tests share: checks, and a generated scene.

#ifndef SUPPORT_H
#define SUPPORT_H

#include <stdio.h>
#include <stdlib.h>
#include <stillwatch.h>
#include <string.h>

#define CHECK(condition)                                                                    \
  do {                                                                                      \
    if (!(condition)) {                                                                     \
      fprintf(stderr, "%s:%d: not %s\nlast error: %s\n", __FILE__, __LINE__, #condition, \
              stillwatch_last_error());                                                     \
      exit(EXIT_FAILURE);                                                                   \
    }                                                                                       \
  } while (0)
#define OK(call) CHECK((call) == STILLWATCH_OK)
// The call fails with this status, and its message holds this text.
#define FAILS(call, status, text) \
  CHECK((call) == STILLWATCH_ERROR_##status && strstr(stillwatch_last_error(), text))

enum { WIDTH = 94, HEIGHT = 64, STRIDE = 104, RATE = 10 };
enum { BAG_X = 40, BAG_Y = 44, BAG_SIDE = 14 };

static const stillwatch_layout LAYOUT = {STILLWATCH_FORMAT_NV12, WIDTH, HEIGHT};

typedef struct {
  uint8_t bytes[STRIDE * HEIGHT * 3 / 2];
} Picture;

// A tiled floor with sensor noise. A walker crosses it every 8 s, and a bag is left at `bag_from`.
static inline stillwatch_frame render(Picture *picture, int camera, int number, int bag_from) {
  uint32_t noise = (uint32_t)(camera * 7919 + number + 1) * 2654435761u;
  int walker = number < 25 ? -99 : (number + camera) % 80 * 3 - 20;
  for (int at = 0; at < (int)sizeof picture->bytes; at++) {
    int x = at % STRIDE, y = at / STRIDE, level = 130 + (x + camera) / 8 % 2 * 9 + y / 8 % 2 * 7;
    if (y >= HEIGHT) level = x % 2 ? 136 : 116;
    if (y >= 8 && y < 36 && x >= walker && x < walker + 10) level = 220;
    if (number >= bag_from && x >= BAG_X && x < BAG_X + BAG_SIDE && y >= BAG_Y && y < BAG_Y + BAG_SIDE)
      level = 30;
    noise = noise * 1664525u + 1013904223u;
    picture->bytes[at] = (uint8_t)(x < WIDTH ? (uint32_t)level + (noise >> 30) : noise >> 24);
  }
  stillwatch_frame frame;
  memset(&frame, 0, sizeof frame);
  frame.struct_size = sizeof frame;
  frame.layout = LAYOUT;
  frame.planes[0].data = picture->bytes;
  frame.planes[0].size = sizeof picture->bytes;
  frame.planes[0].stride = STRIDE;
  frame.has_timestamp = 1;
  frame.timestamp_ns = (uint64_t)number * 1000000000 / RATE;
  return frame;
}

#endif
