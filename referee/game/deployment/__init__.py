"""Works out which unit is which as the armies are deployed."""
