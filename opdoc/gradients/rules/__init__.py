"""The rules, a module a family. A new module here is found without being listed."""
