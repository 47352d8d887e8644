// Random numbers from ChaCha20, keyed by everything that has been stirred in.
#pragma once
#include <stdint.h>

namespace chance {
void stir(uint16_t noise);
// Takes in what has been stirred so far, and forgets any output not yet used.
void rekey();
uint8_t d6();
uint16_t degrees360();
}  // namespace chance
