"""What is kept in the user's data folder from one game to the next."""
