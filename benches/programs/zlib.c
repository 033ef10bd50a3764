// Compresses made-up prose at three levels, and checks that it comes back.
#include <stdio.h>
#include <string.h>

#include "zlib.h"

enum { SIZE = 1 << 20 };

static unsigned char prose[SIZE], packed[2 * SIZE], unpacked[SIZE];

static void write_prose(void) {
  static const char *const words[] = {"a ",     "block ",   "holds ", "ops ",  "and ",   "each ",
                                      "value ", "region, ", "has ",   "one ",  "type. ", "uses ",
                                      "the ",   "pass ",    "folds ", "it.\n"};
  unsigned state = 1;
  for (size_t length = 0; length < SIZE;) {
    state = state * 1664525 + 1013904223;
    for (const char *letter = words[state >> 28]; *letter && length < SIZE; letter++)
      prose[length++] = *letter;
  }
}

int main(void) {
  write_prose();
  for (int level = 1; level <= 9; level += 4) {
    uLongf packed_size = sizeof packed, unpacked_size = sizeof unpacked;
    if (compress2(packed, &packed_size, prose, SIZE, level) != Z_OK) return 1;
    if (uncompress(unpacked, &unpacked_size, packed, packed_size) != Z_OK) return 1;
    if (unpacked_size != SIZE || memcmp(prose, unpacked, SIZE) != 0) return 1;
    printf("level %d: %lu bytes, CRC %08lx\n", level, packed_size, crc32(0, packed, packed_size));
  }
  return 0;
}
