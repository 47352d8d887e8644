// The MPU-6050, if there is one.
#pragma once
#include <stdint.h>

namespace sensor {
void begin();
// Call often. True for each new sample in which the box is being shaken.
bool shaken();
// Its WHO_AM_I, or 0 while it is missing or stuck.
uint8_t id();
}  // namespace sensor
