"""The shared server: the same app behind tokens, as replicas that keep nothing of their own."""
