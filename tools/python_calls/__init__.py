"""Records which ops each function of TensorFlow's Python API builds, by calling it in a graph that is never run."""
