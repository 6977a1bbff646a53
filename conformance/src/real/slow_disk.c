// Preloaded into a server. Each write or flush under the directory SLOW_DISK first waits for as
// many milliseconds as the file SLOW_DISK_DELAY says.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static int is_on_disk(int fd) {
  char link[32], path[PATH_MAX] = "";
  const char *disk = getenv("SLOW_DISK");
  size_t length = strlen(disk);
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  return readlink(link, path, sizeof path - 1) > 0 && strncmp(path, disk, length) == 0 &&
         (path[length] == '/' || path[length] == '\0');
}

static void wait_for_disk(int fd) {
  FILE *file = is_on_disk(fd) ? fopen(getenv("SLOW_DISK_DELAY"), "re") : NULL;
  if (file == NULL) {
    return;
  }
  long millis;
  if (fscanf(file, "%ld", &millis) == 1) {
    struct timespec left = {millis / 1000, millis % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0) {
    }
  }
  fclose(file);
}

ssize_t write(int fd, const void *bytes, size_t count) {
  wait_for_disk(fd);
  return REAL(write)(fd, bytes, count);
}

int fsync(int fd) {
  wait_for_disk(fd);
  return REAL(fsync)(fd);
}

int fdatasync(int fd) {
  wait_for_disk(fd);
  return REAL(fdatasync)(fd);
}
