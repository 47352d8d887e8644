"""How units move, arrive and ride, and how that is ruled on."""
