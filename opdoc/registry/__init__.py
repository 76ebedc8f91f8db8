"""From the installed TensorFlow, or from a file, to the model."""

from opdoc.registry.catalog import Registry
from opdoc.registry.sources import Source, installed_registry, load_registry

__all__ = ["Registry", "Source", "installed_registry", "load_registry"]
