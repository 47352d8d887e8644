// Lines on the serial port: $payload*CRC.
#pragma once

namespace frames {
void send(const char *payload);
// The payload of the next sound frame, or null. It lasts until the next call.
char *receive();
}  // namespace frames
