"""Which base is which model."""
