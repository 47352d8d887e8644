"""Reads the events that 0.1.0 and 0.2.0 wrote, as those of format 2. Nothing here may depend on today's rules."""
