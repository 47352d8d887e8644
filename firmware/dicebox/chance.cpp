#include "chance.h"

#include <string.h>

namespace chance {
namespace {

// ChaCha20's state: four constants, the key, and four words that here hold fresh noise.
uint32_t state[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
uint32_t *const key = state + 4;
uint32_t *const fresh = state + 12;
uint8_t stirred;
uint8_t output[32];
uint8_t unused;

uint32_t rotated(uint32_t word, uint8_t bits) { return word << bits | word >> (32 - bits); }

void quarterRound(uint32_t &a, uint32_t &b, uint32_t &c, uint32_t &d) {
  a += b, d = rotated(d ^ a, 16);
  c += d, b = rotated(b ^ c, 12);
  a += b, d = rotated(d ^ a, 8);
  c += d, b = rotated(b ^ c, 7);
}

uint8_t nextByte() {
  if (!unused) rekey();
  return output[--unused];
}

}  // namespace

// Half of each block is the next key, and half is output.
void rekey() {
  uint32_t x[16];
  memcpy(x, state, sizeof x);
  for (uint8_t round = 0; round < 20; round++) {
    const uint8_t slant = round % 2;  // columns, then diagonals
    for (uint8_t i = 0; i < 4; i++) {
      quarterRound(x[i], x[4 + (i + slant) % 4], x[8 + (i + 2 * slant) % 4], x[12 + (i + 3 * slant) % 4]);
    }
  }
  for (uint8_t i = 0; i < 16; i++) x[i] += state[i];
  memcpy(key, x, 32);
  memcpy(output, x + 8, sizeof output);
  memset(fresh, 0, 16);
  unused = sizeof output;
  stirred = 0;
}

// A block takes milliseconds, so noise goes in by the batch.
void stir(uint16_t noise) {
  fresh[stirred / 2] = fresh[stirred / 2] << 16 | noise;
  if (++stirred == 8) rekey();
}

// Values past the last whole multiple are thrown away, or low faces would be likelier.
uint8_t d6() {
  uint8_t value;
  do value = nextByte();
  while (value >= 252);
  return value % 6 + 1;
}

uint16_t degrees360() {
  uint16_t value;
  do {
    value = nextByte();
    value = value << 8 | nextByte();
  } while (value >= 65520U);
  return value % 360;
}

}  // namespace chance
