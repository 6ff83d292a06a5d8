"""`byway suggest --sessions`: work that agents mentioned in passing, and nobody took up."""
