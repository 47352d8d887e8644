"""Makes the network that reads a ruin's walls and upper floors."""
