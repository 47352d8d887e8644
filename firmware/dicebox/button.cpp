#include "button.h"

#include <Arduino.h>

#include "chance.h"

namespace button {
namespace {

const uint8_t PIN_NUMBER = 2;
const uint8_t SETTLE_MS = 15;

volatile uint16_t edgeTicks;
volatile bool edgeSeen;
uint32_t edgeAt;
bool down, pressed;

// Nobody can time a finger to a sixteenth of a microsecond.
void onEdge() {
  edgeTicks = (edgeTicks << 5 | edgeTicks >> 11) ^ TCNT1;
  edgeSeen = true;
}

}  // namespace

void begin() {
  TCCR1A = 0;
  TCCR1B = _BV(CS10);  // Timer 1 runs free at 16 MHz
  pinMode(PIN_NUMBER, INPUT_PULLUP);
  attachInterrupt(digitalPinToInterrupt(PIN_NUMBER), onEdge, CHANGE);
}

void forget() { pressed = false; }

bool clicked() {
  noInterrupts();
  const bool edge = edgeSeen;
  const uint16_t ticks = edgeTicks;
  edgeSeen = false;
  interrupts();
  if (edge) {
    chance::stir(ticks);
    edgeAt = millis();
  }
  if (millis() - edgeAt < SETTLE_MS || down == (digitalRead(PIN_NUMBER) == LOW)) return false;
  down = !down;
  const bool released = pressed && !down;
  pressed = down;
  return released;
}

}  // namespace button
