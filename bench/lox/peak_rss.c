// Prints the peak resident size as the interpreter's last line. The figure that a parent gets from wait4 is
// never below the parent's own size, which is more than some scripts need.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((destructor)) static void print_peak_rss(void) {
  static const char label[] = "VmHWM:";
  FILE* const status = fopen("/proc/self/status", "r");
  if (status == NULL) return;
  char line[256];
  while (fgets(line, sizeof line, status) != NULL) {
    if (strncmp(line, label, strlen(label)) == 0)
      printf("peak_rss_bytes %llu\n", 1024 * strtoull(line + strlen(label), NULL, 10));
  }
  fclose(status);
}
