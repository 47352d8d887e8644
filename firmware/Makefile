# Builds the sketch without the IDE, from Debian's gcc-avr, avr-libc and arduino-core-avr.
ARDUINO ?= /usr/share/arduino/hardware/arduino/avr
BUILD ?= build
PORT ?= /dev/ttyUSB0
UPLOAD_BAUD ?= 115200

CORE := $(ARDUINO)/cores/arduino
WIRE := $(ARDUINO)/libraries/Wire/src
FLAGS := -mmcu=atmega328p -DF_CPU=16000000UL -Os -ffunction-sections -fdata-sections \
	-DARDUINO=10807 -DARDUINO_AVR_UNO -DARDUINO_ARCH_AVR \
	-I$(CORE) -I$(ARDUINO)/variants/standard -I$(WIRE)
CXXFLAGS := $(FLAGS) -std=gnu++11 -fno-exceptions -fno-threadsafe-statics

vpath %.c $(CORE) $(WIRE)/utility
vpath %.cpp $(CORE) $(WIRE)
CORE_SOURCES := $(notdir $(wildcard $(CORE)/*.c $(CORE)/*.cpp)) twi.c Wire.cpp
SKETCH := $(wildcard dicebox/*.ino dicebox/*.cpp)

$(BUILD)/dicebox.hex: $(BUILD)/dicebox.elf
	avr-objcopy -O ihex -R .eeprom $< $@

$(BUILD)/dicebox.elf: $(SKETCH) $(wildcard dicebox/*.h) $(BUILD)/core.a
	avr-g++ $(CXXFLAGS) -Wall -Wextra -Werror -x c++ $(SKETCH) -x none $(BUILD)/core.a -Wl,--gc-sections -o $@

$(BUILD)/core.a: $(CORE_SOURCES:%=$(BUILD)/%.o)
	avr-ar rcs $@ $^

$(BUILD)/%.c.o: %.c | $(BUILD)
	avr-gcc $(FLAGS) -std=gnu11 -w -c $< -o $@

# Debian's core does not compile without DECIMAL_DIG.
$(BUILD)/%.cpp.o: %.cpp | $(BUILD)
	avr-g++ $(CXXFLAGS) -fpermissive -DDECIMAL_DIG=__DECIMAL_DIG__ -w -c $< -o $@

$(BUILD):
	mkdir -p $@

flash: $(BUILD)/dicebox.hex
	avrdude -p atmega328p -c arduino -P $(PORT) -b $(UPLOAD_BAUD) -U flash:w:$<:i

.PHONY: flash
