"""Java, in the shape of TensorFlow's original `org.tensorflow` API."""

from opdoc.languages.java.language import Java

__all__ = ["Java"]
