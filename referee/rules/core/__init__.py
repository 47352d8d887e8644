"""What every game shares: the board, units, rulings and the checks behind them."""
