package org.tensorflow;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Names functions after their definitions. An eager session has one namespace for all, and may last for good. */
final class FunctionNames {
  /** {@code definitions} are the {@code FunctionDef}s that calling {@code name} needs. */
  record Renamed(String name, List<byte[]> definitions) {}

  private final Set<String> names;
  private final String suffix;

  private FunctionNames(List<byte[]> definitions) {
    names = definitions.stream().map(each -> new Proto.Reader(each).message(1).text(1)).collect(Collectors.toSet());
    Proto all = new Proto();
    definitions.forEach(each -> all.bytes(1, each));
    suffix = "_" + UUID.nameUUIDFromBytes(all.toBytes()).toString().replace("-", "");
  }

  static Renamed rename(String name, List<byte[]> definitions) {
    FunctionNames renaming = new FunctionNames(definitions);
    return new Renamed(renaming.newName(name), definitions.stream().map(renaming::inFunction).toList());
  }

  private byte[] inFunction(byte[] definition) {
    return new Proto.Reader(definition)
        .replace(1, signature -> inField(signature, 1))
        .replace(3, node -> inField(node, 2).replace(5, entry -> entry.replace(2, this::inAttr)))
        .toBytes();
  }

  private Proto.Reader inAttr(Proto.Reader value) {
    return value
        .replace(AbstractOperationBuilder.FUNCTION, function -> inField(function, 1))
        .replace(AbstractOperationBuilder.LIST,
            list -> list.replace(AbstractOperationBuilder.LISTED_FUNCTION, function -> inField(function, 1)));
  }

  private Proto.Reader inField(Proto.Reader message, int field) {
    byte[] name = newName(message.text(field)).getBytes(StandardCharsets.UTF_8);
    return message.replace(field, old -> new Proto.Reader(name));
  }

  private String newName(String name) {
    return names.contains(name) ? name + suffix : name;
  }
}
