// Runs the firmware in simavr, with a simulated MPU-6050, on a pty whose name it prints.
// Each byte on standard input is something that happens to the box; it exits when that closes.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include <avr_ioport.h>
#include <avr_twi.h>
#include <avr_uart.h>
#include <sim_avr.h>
#include <sim_elf.h>

enum { CYCLES_PER_MS = 16000, ADDRESS = 0x68, ACCELERATION = 0x3B, POWER = 0x6B, WHO_AM_I = 0x75, ASLEEP = 0x40 };

static avr_t *avr;
static int pty, uart_ready = 1;
static int missing, stuck, shaking, hurrying, held_ms;
static uint8_t registers[128] = {[POWER] = ASLEEP, [WHO_AM_I] = ADDRESS};

static void on_uart(avr_irq_t *irq, uint32_t value, void *which) {
  uint8_t byte = value;
  if (which) uart_ready = which == &uart_ready;
  else if (write(pty, &byte, 1) < 0) return;  // nobody is listening
}

static void take_sample(void) {
  if (stuck || registers[POWER] & ASLEEP) return;
  for (int axis = 0; axis < 3; axis++) {
    int value = (axis == 2) * 4096 + rand() % 17 - 8 + (shaking ? rand() % 8001 - 4000 : 0);
    registers[ACCELERATION + 2 * axis] = value >> 8;
    registers[ACCELERATION + 2 * axis + 1] = value;
  }
}

static void on_twi(avr_irq_t *irq, uint32_t value, void *unused) {
  static int selected, written, pointer;
  avr_twi_msg_irq_t message = {.u.v = value};
  avr_irq_t *answer = avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_INPUT);
  int kind = message.u.twi.msg, address = message.u.twi.addr;
  if (kind & TWI_COND_STOP) selected = 0;
  if (kind & TWI_COND_START) selected = !missing && address >> 1 == ADDRESS, written = 0;
  if (!selected) return;
  if (kind & (TWI_COND_START | TWI_COND_WRITE)) avr_raise_irq(answer, avr_twi_irq_msg(TWI_COND_ACK, address, 1));
  if (kind & TWI_COND_WRITE) {
    if (written++) registers[pointer++ % 128] = message.u.twi.data;
    else if ((pointer = message.u.twi.data) == ACCELERATION) take_sample();
  }
  if (kind & TWI_COND_READ) avr_raise_irq(answer, avr_twi_irq_msg(TWI_COND_READ, address, registers[pointer++ % 128]));
}

static void set_button(int down) { avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('D'), 2), !down); }

static void quieten_uart(void) {
  uint32_t flags = 0;
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
}

static void happen(char event) {
  switch (event) {
    case 'b': set_button(1), held_ms = 25; break;
    case 's': shaking = 1; break;
    case 'q': shaking = 0; break;
    case 'm': missing = 1; break;
    case 'k': stuck = 1; break;
    case 'o': missing = stuck = 0, registers[POWER] = ASLEEP; break;
    case 'h': hurrying = 1; break;
    case 'r': avr_reset(avr), quieten_uart(), set_button(1), set_button(0), uart_ready = 1; break;
  }
}

int main(int count, char **arguments) {
  static elf_firmware_t firmware;
  if (count != 2 || elf_read_firmware(arguments[1], &firmware)) return 2;
  avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  avr->frequency = CYCLES_PER_MS * 1000;
  avr_load_firmware(avr, &firmware);

  pty = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
  if (pty < 0 || grantpt(pty) || unlockpt(pty)) return 2;
  int far_end = open(ptsname(pty), O_RDWR | O_NOCTTY);  // held, so that the pty outlives each host
  struct termios raw;
  tcgetattr(far_end, &raw);
  cfmakeraw(&raw);
  tcsetattr(far_end, TCSANOW, &raw);
  fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
  printf("port %s\n", ptsname(pty));
  fflush(stdout);

  avr_irq_t *uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
  quieten_uart();
  avr_irq_register_notify(uart + UART_IRQ_OUTPUT, on_uart, NULL);
  avr_irq_register_notify(uart + UART_IRQ_OUT_XON, on_uart, &uart_ready);
  avr_irq_register_notify(uart + UART_IRQ_OUT_XOFF, on_uart, &pty);
  avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_OUTPUT), on_twi, NULL);
  set_button(0);

  struct timespec due;
  clock_gettime(CLOCK_MONOTONIC, &due);
  for (;;) {
    char event;
    uint8_t byte;
    ssize_t got = read(STDIN_FILENO, &event, 1);
    if (got == 0) return 0;
    if (got == 1) happen(event);
    if (held_ms && !--held_ms) set_button(0);
    while (uart_ready && read(pty, &byte, 1) == 1) avr_raise_irq(uart + UART_IRQ_INPUT, byte);
    for (avr_cycle_count_t until = avr->cycle + CYCLES_PER_MS; avr->cycle < until;) {
      if (avr_run(avr) == cpu_Crashed) return 1;
    }
    if ((due.tv_nsec += 1000000) >= 1000000000) due.tv_sec++, due.tv_nsec -= 1000000000;
    if (!hurrying) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
  }
}
