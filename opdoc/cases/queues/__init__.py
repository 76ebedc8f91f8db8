"""Queues and staging areas."""
