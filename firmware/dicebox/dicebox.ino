// A dice shaker for an Arduino Nano or Uno: it rolls what the referee asks for, when it is shaken or its button is
// pressed. docs/dice.md has the wiring and the protocol.
#include <Arduino.h>
#include <avr/eeprom.h>

#include "button.h"
#include "chance.h"
#include "frames.h"
#include "sensor.h"

const uint8_t MOST_D6 = 60, MOST_SCATTER = 4, ID_LENGTH = 8;
const uint8_t SHAKES_NEEDED = 32;
const uint16_t INTRODUCE_MS = 2000, RESEND_MS = 500, SHAKE_PAUSE_MS = 1000;

uint16_t boot, sequence;
uint32_t introducedAt, sentAt, shakenAt;
uint8_t introducedSensor, shakes;

char armed[ID_LENGTH + 1];  // empty when nothing is asked for
uint8_t d6Wanted, scatterWanted;

char rolled[ID_LENGTH + 1];
char result[120];
bool unacknowledged;

void introduce() {
  char text[40];
  introducedSensor = sensor::id();
  snprintf(text, sizeof text, "ID 1 dicebox 0.1.0 %u %02X", boot, introducedSensor);
  frames::send(text);
  introducedAt = millis();
}

void refuse(const char *request, const char *code) {
  char text[24];
  snprintf(text, sizeof text, "ERR %.8s %s", request, code);
  frames::send(text);
}

void sendResult() {
  frames::send(result);
  sentAt = millis();
}

void roll(char how) {
  chance::rekey();
  char *end = result + sprintf(result, "ROLL %u %u %s %c ", boot, ++sequence, armed, how);
  for (uint8_t die = 0; die < d6Wanted; die++) *end++ = '0' + chance::d6();
  if (!d6Wanted) *end++ = '-';
  for (uint8_t die = 0; die < scatterWanted; die++) {
    const char face = chance::d6() <= 2 ? 'H' : 'A';
    end += sprintf(end, "%c%c%u", die ? ',' : ' ', face, chance::degrees360());
  }
  if (!scatterWanted) strcpy(end, " -");
  chance::rekey();
  strcpy(rolled, armed);
  armed[0] = '\0';
  unacknowledged = true;
  sendResult();
}

// A plain decimal of up to five digits, or -1.
long numberIn(const char *word) {
  const size_t digits = word ? strspn(word, "0123456789") : 0;
  return digits && digits <= 5 && !word[digits] ? atol(word) : -1;
}

void request(const char *id, long d6, long scatter) {
  if (strlen(id) != ID_LENGTH || d6 < 0 || d6 > MOST_D6 || scatter < 0 || scatter > MOST_SCATTER) {
    return refuse(id, "RANGE");
  }
  if (strcmp(id, rolled) == 0) return sendResult();
  if (unacknowledged) return refuse(id, "BUSY");
  if (strcmp(id, armed) != 0) {  // only input that comes after the request counts
    strcpy(armed, id);
    d6Wanted = d6;
    scatterWanted = scatter;
    shakes = 0;
    button::forget();
  }
  char text[24];
  snprintf(text, sizeof text, "ARMED %u %s", boot, armed);
  frames::send(text);
}

void obey(char *payload) {
  const char *words[5];
  for (uint8_t i = 0; i < 5; i++) words[i] = strtok(i ? nullptr : payload, " ");
  const char *verb = words[0], *subject = words[2];
  if (!verb) return;
  if (strcmp(verb, "HELLO") == 0) return introduce();
  const bool isRequest = strcmp(verb, "REQ") == 0, isCancel = strcmp(verb, "CANCEL") == 0;
  if (!subject || !(isRequest || isCancel || strcmp(verb, "ACK") == 0)) return;
  if (numberIn(words[1]) != boot) return refuse(isRequest || isCancel ? subject : "-", "STALE");
  if (isRequest) return request(subject, numberIn(words[3]), numberIn(words[4]));
  if (isCancel && strcmp(subject, armed) == 0) armed[0] = '\0';
  if (!isCancel && numberIn(subject) == sequence) unacknowledged = false;
}

void setup() {
  uint16_t *const stored = nullptr;  // the first word of the EEPROM
  boot = eeprom_read_word(stored) + 1;
  eeprom_update_word(stored, boot);
  chance::stir(boot);
  pinMode(LED_BUILTIN, OUTPUT);
  Serial.begin(115200);
  button::begin();
  sensor::begin();
  introduce();
}

void loop() {
  if (char *payload = frames::receive()) obey(payload);
  if (sensor::shaken()) {
    shakes = millis() - shakenAt < SHAKE_PAUSE_MS ? shakes + 1 : 1;  // bumps of the table do not add up
    shakenAt = millis();
  }
  const bool clicked = button::clicked();
  if (armed[0] && (clicked || shakes >= SHAKES_NEEDED)) roll(clicked ? 'B' : 'S');
  if (unacknowledged && millis() - sentAt >= RESEND_MS) sendResult();
  if (millis() - introducedAt >= INTRODUCE_MS || sensor::id() != introducedSensor) introduce();
  digitalWrite(LED_BUILTIN, armed[0] != '\0');
}
