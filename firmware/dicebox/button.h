// The button, from D2 to ground.
#pragma once

namespace button {
void begin();
// A press that began before this does not count.
void forget();
// Call often. True once for each press and release.
bool clicked();
}  // namespace button
