#include "frames.h"

#include <Arduino.h>
#include <util/crc16.h>

namespace frames {
namespace {

const uint8_t LONGEST = 48;
const uint8_t ENDING = 5;  // *CCCC

char line[LONGEST];
uint8_t length;
bool inFrame;

void endingFor(const char *payload, uint8_t count, char *ending) {
  uint16_t crc = 0xFFFF;
  while (count--) crc = _crc_xmodem_update(crc, *payload++);
  snprintf(ending, ENDING + 1, "*%04X", crc);
}

bool isSound() {
  if (length <= ENDING) return false;
  char ending[ENDING + 1];
  endingFor(line, length - ENDING, ending);
  return memcmp(ending, line + length - ENDING, ENDING) == 0;
}

}  // namespace

void send(const char *payload) {
  char ending[ENDING + 1];
  endingFor(payload, strlen(payload), ending);
  Serial.write('$');
  Serial.write(payload);
  Serial.write(ending);
  Serial.write('\n');
}

char *receive() {
  while (Serial.available()) {
    const char c = Serial.read();
    if (c == '$') {
      inFrame = true;
      length = 0;
    } else if (c == '\n') {
      const bool sound = inFrame && isSound();
      inFrame = false;
      if (!sound) continue;
      line[length - ENDING] = '\0';
      return line;
    } else if (length == LONGEST - 2) {
      inFrame = inFrame && c == '\r';
    } else if (c != '\r') {
      line[length++] = c;
    }
  }
  return nullptr;
}

}  // namespace frames
