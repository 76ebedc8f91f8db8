package org.tensorflow;

import java.lang.foreign.Arena;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** What the runtime needs of a registered op's {@code OpDef}. */
final class OpDefinition {
  /** How the names start of the ops that fill a table with the very tensors that they are given. */
  static final String TABLE_IMPORT = "LookupTableImport";
  private static final Map<String, OpDefinition> REGISTERED = new ConcurrentHashMap<>();

  final String name;
  /** The name as a C string that is never freed. */
  final long nativeName;
  final List<Arg> inputs;
  final List<Arg> outputs;
  /** The type of each attr, such as {@code "list(int)"}. */
  final Map<String, String> attrTypes = new HashMap<>();
  /** Each attr's name as a C string that is never freed. */
  final Map<String, Long> nativeAttrNames = new HashMap<>();
  final boolean isStateful;
  final boolean isConstant;
  final boolean hasLists;
  final boolean takesSeveralLists;
  final boolean hasReferences;
  /** Whether its kernel may be a stand-in that does nothing, until a pass over a graph replaces the node. */
  final boolean needsGraphPasses;
  /** Whether an output is always a resource or a variant. */
  final boolean givesHandle;
  /** Whether it gives a resource, which an attr can name. */
  final boolean namesResource;
  /** The {@code AttrValue} of each attr when it is left out, which is empty if it has none. */
  final Map<String, Proto.Reader> defaults = new HashMap<>();

  /** An input or output. {@code type} is the number of its dtype if that is fixed, and otherwise 0. */
  record Arg(String name, int type, String typeAttr, String numberAttr, String typeListAttr, boolean isReference) {
    Arg(Proto.Reader arg) {
      // Interned, so that they compare at once with the literals in generated code.
      this(arg.text(1).intern(), (int) arg.number(3), arg.text(4), arg.text(5).intern(), arg.text(6).intern(),
          arg.number(16) != 0);
    }

    boolean is(DataType dataType) {
      return type == dataType.number;
    }

    boolean isList() {
      return !lengthAttr().isEmpty();
    }

    String lengthAttr() {
      return numberAttr.isEmpty() ? typeListAttr : numberAttr;
    }
  }

  private OpDefinition(Proto.Reader op) {
    name = op.text(1);
    nativeName = Arena.global().allocateFrom(name).address();
    inputs = op.messages(2).stream().map(Arg::new).toList();
    outputs = op.messages(3).stream().map(Arg::new).toList();
    for (Proto.Reader attr : op.messages(4)) {
      attrTypes.put(attr.text(1), attr.text(2));
      nativeAttrNames.put(attr.text(1).intern(), Arena.global().allocateFrom(attr.text(1)).address());
      defaults.put(attr.text(1), attr.message(3));
    }
    isStateful = op.number(17) != 0;
    isConstant = name.equals("Const") || name.equals("HostConst");
    hasLists = Stream.concat(inputs.stream(), outputs.stream()).anyMatch(Arg::isList);
    takesSeveralLists = inputs.stream().filter(Arg::isList).count() > 1;
    needsGraphPasses = name.startsWith("Quantized");
    hasReferences = Stream.concat(inputs.stream(), outputs.stream()).anyMatch(Arg::isReference);
    boolean givesResource = outputs.stream().anyMatch(output -> output.is(DataType.RESOURCE));
    givesHandle = givesResource || outputs.stream().anyMatch(output -> output.is(DataType.VARIANT));
    namesResource = givesResource && "string".equals(attrTypes.get(SharedNames.ATTR));
  }

  /** Null if no such op is registered, as for the name of a function. */
  static OpDefinition find(String type) {
    OpDefinition known = REGISTERED.get(type);
    if (known != null) {
      return known;
    }
    try (Graph graph = new Graph(); Call call = new Call()) {
      long buffer = call.emptyBuffer();
      Native.TF_GraphGetOpDef.call(call.use(graph.handle), call.text(type), buffer, call.status());
      if (call.failure() != null) {
        return null;
      }
      OpDefinition read = new OpDefinition(new Proto.Reader(call.read(buffer)));
      return REGISTERED.computeIfAbsent(type, key -> read);
    }
  }

  /** The length of a list when its attr, an int or a list of types, is left out. */
  int defaultLength(String attr) {
    Proto.Reader value = defaults.get(attr);
    // The types are packed, and each takes one byte.
    return attrTypes.get(attr).equals("int")
        ? (int) value.number(AbstractOperationBuilder.INT)
        : value.message(AbstractOperationBuilder.LIST).message(AbstractOperationBuilder.TYPE).toBytes().length;
  }
}
