"""Requests to a language model and its replies. Each API is one module, with the members of `api.Api`."""
