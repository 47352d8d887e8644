#include "sensor.h"

#include <Arduino.h>
#include <Wire.h>

#include "chance.h"

namespace sensor {
namespace {

const uint8_t ACCELERATION = 0x3B, RANGE = 0x1C, POWER = 0x6B, WHO_AM_I = 0x75;
const uint8_t EIGHT_G = 0x10;
const uint8_t SAMPLE_MS = 10;
const uint8_t STUCK_SAMPLES = 100;  // a live sensor's last bits never rest for so long
const int32_t SHAKE = 1200;         // change between samples, at 4096 to 1 g

uint8_t address = 0x68;
uint8_t identity;
uint8_t unchanged = STUCK_SAMPLES;
int16_t last[3];
uint32_t sampledAt;
uint8_t untilRetry;

bool put(uint8_t reg, uint8_t value) {
  Wire.beginTransmission(address);
  Wire.write(reg);
  Wire.write(value);
  return Wire.endTransmission() == 0;
}

bool ask(uint8_t reg, uint8_t count) {
  Wire.beginTransmission(address);
  Wire.write(reg);
  return Wire.endTransmission(false) == 0 && Wire.requestFrom(address, count) == count;
}

// It boots asleep, also after a loose wire, and may answer at either of two addresses.
void wake() {
  if (!put(POWER, 0)) address ^= 1;
  identity = put(POWER, 0) && put(RANGE, EIGHT_G) && ask(WHO_AM_I, 1) ? Wire.read() : 0;
}

}  // namespace

void begin() {
  Wire.begin();
  Wire.setWireTimeout(3000, true);
}

uint8_t id() { return unchanged < STUCK_SAMPLES ? identity : 0; }

bool shaken() {
  if (millis() - sampledAt < SAMPLE_MS) return false;
  sampledAt = millis();
  if (!id() && untilRetry-- == 0) {
    untilRetry = STUCK_SAMPLES;
    wake();
  }
  int32_t change = 0;
  if (identity && ask(ACCELERATION, 6)) {
    for (int16_t &axis : last) {
      const uint16_t high = Wire.read();
      const int16_t now = high << 8 | Wire.read();
      chance::stir(now);
      change += labs(static_cast<int32_t>(now) - axis);
      axis = now;
    }
  }
  if (change) unchanged = 0;
  else if (unchanged < STUCK_SAMPLES) unchanged++;
  return change > SHAKE;
}

}  // namespace sensor
