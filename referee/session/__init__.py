"""Where camera, vision, dice, game and record meet."""
