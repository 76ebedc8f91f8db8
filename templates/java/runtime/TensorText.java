package org.tensorflow;

import java.util.Arrays;
import java.util.Iterator;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a tensor's elements in nested brackets. */
final class TensorText {
  private TensorText() {}

  static String of(Tensor<?> tensor) {
    return nest(elements(tensor).iterator(), tensor.shape(), 0);
  }

  private static Stream<String> elements(Tensor<?> tensor) {
    DataType type = tensor.dataType();
    return switch (type.kind) {
      case BOOL -> Arrays.stream(tensor.toLongs()).mapToObj(value -> String.valueOf(value != 0));
      case SIGNED -> Arrays.stream(tensor.toLongs()).mapToObj(Long::toString);
      case UNSIGNED -> Arrays.stream(tensor.toLongs()).mapToObj(Long::toUnsignedString);
      case REAL -> Arrays.stream(tensor.toDoubles()).mapToObj(value -> real(value, type));
      case COMPLEX -> {
        double[] parts = tensor.toDoubles();
        yield IntStream.range(0, parts.length / 2)
            .mapToObj(i -> (real(parts[2 * i], type) + "+" + real(parts[2 * i + 1], type) + "i").replace("+-", "-"));
      }
      case OPAQUE -> type == DataType.STRING
          ? Arrays.stream(tensor.toByteStrings()).map(bytes -> '"' + BinaryString.of(bytes) + '"')
          : Stream.generate(() -> "<" + type + ">");
    };
  }

  private static String real(double value, DataType type) {
    return type.partSize() == Double.BYTES ? Double.toString(value) : Float.toString((float) value);
  }

  private static String nest(Iterator<String> elements, long[] shape, int depth) {
    if (depth == shape.length) {
      return elements.next();
    }
    StringJoiner row = new StringJoiner(", ", "[", "]");
    for (long i = 0; i < shape[depth]; i++) {
      row.add(nest(elements, shape, depth + 1));
    }
    return row.toString();
  }
}
