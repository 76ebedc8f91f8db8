"""The Python testee: the only part of conformance that imports TensorFlow."""
