"""The validated settings."""
