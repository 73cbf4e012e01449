// replay.rs, through the C ABI.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <stillwatch.h>
#include <string.h>

enum { WIDTH = 128, HEIGHT = 96, SAVED_AT = 500 };

static uint8_t pixels[WIDTH * HEIGHT * 3 / 2], mask[WIDTH * HEIGHT], saved[16 << 20];

static void check(stillwatch_status status) {
  if (status < 0) {
    fprintf(stderr, "%s\n", stillwatch_last_error());
    exit(EXIT_FAILURE);
  }
}

int main(int argc, char **argv) {
  if (argc != 5) return EXIT_FAILURE;
  int resume = strcmp(argv[1], "resume") == 0;
  FILE *clip = fopen(argv[3], "rb"), *file = fopen(argv[4], resume ? "rb" : "wb");
  if (!clip || !file) return EXIT_FAILURE;

  stillwatch_frame frame = {.struct_size = sizeof frame,
                            .layout = {STILLWATCH_FORMAT_NV12, WIDTH, HEIGHT},
                            .planes = {{pixels, sizeof pixels, WIDTH}}};
  stillwatch_config *config;
  stillwatch_detector *detector;
  check(stillwatch_config_new(argv[2], &config));
  check(stillwatch_config_set(config, "alarm_after", "5"));
  check(stillwatch_config_set(config, "min_area", "20"));
  check(stillwatch_config_set(config, "zone.floor.polygon", "40,30 128,30 128,96 40,96"));
  if (!getenv("WITHOUT_LINE")) check(stillwatch_config_set(config, "line.gate.points", "64,0 64,96"));
  check(resume ? stillwatch_detector_restore(saved, fread(saved, 1, sizeof saved, file), 0, &detector)
               : stillwatch_detector_new(frame.layout, config, &detector));

  for (int number = 0; fread(pixels, sizeof pixels, 1, clip) == 1; number++) {
    if (resume && number < SAVED_AT) continue;
    if (!resume && number == SAVED_AT) {
      stillwatch_buffer snapshot;
      check(stillwatch_detector_snapshot(detector, &snapshot));
      fwrite(snapshot.data, 1, snapshot.size, file);
      stillwatch_buffer_free(&snapshot);
    }
    check(stillwatch_detector_apply(detector, &frame));
    check(stillwatch_detector_write_mask(detector, mask, sizeof mask, WIDTH));
    fwrite(mask, 1, sizeof mask, stdout);
    stillwatch_event event = {.struct_size = sizeof event};
    for (size_t i = 0; stillwatch_detector_event(detector, i, &event) == STILLWATCH_OK; i++) {
      stillwatch_rect box = event.bounds;
      printf("%s %" PRIu64 " %" PRIu64 " %" PRIu32 " %" PRIu32 " %" PRIu32 " %" PRIu32,
             stillwatch_event_name(event.kind), event.id, event.frame, box.x, box.y, box.width, box.height);
      const char *place = event.zone.name ? event.zone.name : event.line.name;
      printf(" %" PRIu64 " %s\n", event.count, place ? place : "");
    }
  }
  stillwatch_detector_free(detector);
  stillwatch_config_free(config);
  return fclose(file) | fclose(clip);
}
