"""Which act a unit has made, and when."""
