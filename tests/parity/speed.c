// speed.rs, through the C ABI.

#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <stillwatch.h>
#include <string.h>
#include <time.h>

enum { CLIP_FRAMES = 40 };

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int main(int argc, char **argv) {
  if (argc != 4) return EXIT_FAILURE;
  stillwatch_layout layout = {STILLWATCH_FORMAT_BGR, atoi(argv[1]), atoi(argv[2])};
  size_t area = (size_t)layout.width * layout.height;
  uint8_t *clip = malloc(3 * area * CLIP_FRAMES), *mask = malloc(area);
  FILE *file = fopen(argv[3], "rb");
  stillwatch_detector *detector;
  if (!clip || !file || fread(clip, 3 * area, CLIP_FRAMES, file) != CLIP_FRAMES) return EXIT_FAILURE;
  if (stillwatch_detector_new(layout, NULL, &detector)) return EXIT_FAILURE;

  char line[64];
  for (int i = 0; fgets(line, sizeof line, stdin); i++) {
    int64_t start = nanoseconds();
    stillwatch_frame frame = {.struct_size = sizeof frame,
                              .layout = layout,
                              .planes = {{clip + i % CLIP_FRAMES * 3 * area, 3 * area, 3 * layout.width}}};
    if (stillwatch_detector_apply(detector, &frame) ||
        stillwatch_detector_write_mask(detector, mask, area, layout.width))
      return EXIT_FAILURE;
    int elapsed = (int)((nanoseconds() - start) / 1000);
    printf("%.*s %d\n", (int)strcspn(line, "\n"), line, elapsed);
    fflush(stdout);
  }
  return EXIT_SUCCESS;
}
