"""Declaring a method, checking a request for it, running it, and what it gives."""
