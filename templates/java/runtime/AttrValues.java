package org.tensorflow;

import static org.tensorflow.AbstractOperationBuilder.BOOL;
import static org.tensorflow.AbstractOperationBuilder.FLOAT;
import static org.tensorflow.AbstractOperationBuilder.FUNCTION;
import static org.tensorflow.AbstractOperationBuilder.INT;
import static org.tensorflow.AbstractOperationBuilder.LIST;
import static org.tensorflow.AbstractOperationBuilder.STRING;
import static org.tensorflow.AbstractOperationBuilder.TYPE;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Attrs as plain values, which gradient rules read and pass on. */
final class AttrValues {
  /** A builder must know these itself. */
  private static final Set<String> COUNTED = Set.of("int", "bool", "type", "list(type)");

  private AttrValues() {}

  /** Of a node whose {@code AttrValue}s are given by name. */
  static Function<String, Object> of(OpDefinition op, Supplier<Map<String, Proto.Reader>> given) {
    return name -> read(given.get().getOrDefault(name, op.defaults.get(name)), op.attrTypes.get(name));
  }

  /** Of an eager call, whether the attr was set, inferred or left at its default. */
  static Object of(EagerOperationBuilder call, String name) {
    String type = call.definition.attrTypes.get(name);
    AbstractOperationBuilder.Attr given = call.attr(name);
    if (given != null) {
      return switch (given.value()) {
        case null -> given.kind() == BOOL ? given.number() != 0
            : given.kind() == TYPE ? DataType.fromNumber((int) given.number()) : (Object) given.number();
        case byte[] text -> BinaryString.of(text);
        case long[] numbers -> Arrays.stream(numbers).boxed().toList();
        case Proto value -> read(new Proto.Reader(value.toBytes()), type);
        default -> null;
      };
    }
    for (int i = 0; type != null && i < call.inputs.size(); i++) {
      OpDefinition.Arg arg = call.definition.inputs.get(i);
      Output<?>[] tensors = call.inputs.get(i).outputs();
      if (arg.numberAttr().equals(name)) {
        return (long) tensors.length;
      } else if (arg.typeListAttr().equals(name)) {
        return Arrays.stream(tensors).map(Output::dataType).toList();
      } else if (arg.typeAttr().equals(name) && tensors.length > 0) {
        return tensors[0].dataType();
      }
    }
    return read(call.definition.defaults.get(name), type);
  }

  /** {@code value} is as {@link #of} gives it, or an {@code AttrValue}. A type may be given by its number. */
  static void set(AbstractOperationBuilder<?> builder, String name, String type, Object value) {
    if (value instanceof Proto.Reader serialized && !COUNTED.contains(type)) {
      builder.attrs.add(new AbstractOperationBuilder.Attr(name, 0, 0, Proto.of(serialized.toBytes())));
      return;
    }
    Object plain = value instanceof Proto.Reader serialized ? read(serialized, type) : value;
    switch (type) {
      case "int" -> builder.setAttr(name, (long) (Long) plain);
      case "bool" -> builder.setAttr(name, (boolean) (Boolean) plain);
      case "float" -> builder.setAttr(name, ((Number) plain).floatValue());
      case "string" -> builder.setAttr(name, (String) plain);
      case "type" -> builder.setAttr(name, plain instanceof DataType known ? known : typeOf((Long) plain));
      case "list(int)" -> builder.setAttr(name, ((List<?>) plain).stream().mapToLong(item -> (Long) item).toArray());
      case "list(type)" -> builder.setAttr(name, ((List<?>) plain).toArray(DataType[]::new));
      case "list(string)" -> builder.setAttr(name, ((List<?>) plain).toArray(String[]::new));
      default -> throw new IllegalArgumentException("a rule cannot set the attr '" + name + "', a " + type);
    }
  }

  static DataType typeOf(long number) {
    return DataType.fromNumber((int) number);
  }

  /** A kind that no rule reads stays an {@code AttrValue}. */
  private static Object read(Proto.Reader value, String type) {
    return type == null || value.isEmpty() ? null : switch (type) {
      case "int" -> value.number(INT);
      case "bool" -> value.number(BOOL) != 0;
      case "float" -> value.reals(FLOAT).getLast();
      case "string" -> BinaryString.of(value.message(STRING).toBytes());
      case "type" -> DataType.find((int) value.number(TYPE));
      case "func" -> value.message(FUNCTION).text(1);
      case "list(int)" -> value.message(LIST).integers(INT);
      case "list(float)" -> value.message(LIST).reals(FLOAT);
      case "list(type)" -> value.message(LIST).integers(TYPE).stream().map(AttrValues::typeOf).toList();
      case "list(string)" ->
          value.message(LIST).messages(STRING).stream().map(text -> BinaryString.of(text.toBytes())).toList();
      default -> value;
    };
  }
}
