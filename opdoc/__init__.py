"""Reference pages, bindings and conformance results for every TensorFlow op."""

__version__ = "0.1.0"
