"""Labelled documents, read and written."""
