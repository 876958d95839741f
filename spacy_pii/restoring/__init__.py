"""Put the originals back in place of their surrogates."""
