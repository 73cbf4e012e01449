// A qemu plugin that prints how many instructions a program has run.
// Debian has no header for plugins, so the few declarations of qemu 7.2's API are repeated here.

#include <inttypes.h>
#include <stdio.h>

struct block;
size_t qemu_plugin_tb_n_insns(const struct block *);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t, void (*)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_atexit_cb(uint64_t, void (*)(uint64_t, void *), void *);

int qemu_plugin_version = 1;
static uint64_t total;

static void ran(unsigned cpu, void *instructions) { total += (uintptr_t)instructions; }

static void translated(uint64_t plugin, struct block *block) {
  qemu_plugin_register_vcpu_tb_exec_cb(block, ran, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void report(uint64_t plugin, void *unused) { fprintf(stderr, "%" PRIu64 "\n", total); }

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, translated);
  qemu_plugin_register_atexit_cb(plugin, report, NULL);
  return 0;
}
