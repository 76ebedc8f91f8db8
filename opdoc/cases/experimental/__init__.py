"""Experimental ops."""
