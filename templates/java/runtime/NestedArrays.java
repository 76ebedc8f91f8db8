package org.tensorflow;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;

/** A Java scalar, or an array of any rank, seen as the elements of a tensor. */
final class NestedArrays {
  final long[] shape;
  /** The innermost arrays, in row-major order. A scalar is put in one of its own. */
  private final List<Object> rows = new ArrayList<>();

  /** Checks that {@code value} is rectangular, and that its elements suit {@code type}. */
  NestedArrays(Object value, DataType type) {
    Class<?> element = value.getClass();
    int rank = 0;
    for (; element.isArray() && !(type == DataType.STRING && element == byte[].class); rank++) {
      element = element.getComponentType();
    }
    boolean suits = type == DataType.STRING
        ? element == String.class || element == byte[].class
        : MethodType.methodType(element).unwrap().returnType() == carrier(type);
    if (!suits) {
      throw new IllegalArgumentException(
          "a " + value.getClass().getSimpleName() + " cannot hold the elements of a " + type + " tensor");
    }
    shape = new long[rank];
    Object first = value;
    for (int i = 0; i < rank && first != null; i++) {
      shape[i] = Array.getLength(first);
      first = shape[i] == 0 ? null : Array.get(first, 0);
    }
    if (rank == 0) {
      rows.add(new Object[] {value});
    } else {
      collect(value, 0);
    }
  }

  /** The type of tensor that a value makes when none is asked for. As in the original API, bytes make strings. */
  static DataType typeOf(Object value) {
    Class<?> element = value.getClass();
    while (element.isArray()) {
      element = element.getComponentType();
    }
    Class<?> boxed = MethodType.methodType(element).wrap().returnType();
    return element == byte.class ? DataType.STRING : boxed == Short.class ? DataType.INT16 : DataType.fromClass(boxed);
  }

  /** The primitive that holds one element of the type bit for bit, or null. */
  static Class<?> carrier(DataType type) {
    return switch (type.kind) {
      case BOOL -> boolean.class;
      case REAL -> type == DataType.FLOAT ? float.class : type == DataType.DOUBLE ? double.class : null;
      case SIGNED, UNSIGNED -> switch (type.bits) {
        case Byte.SIZE -> byte.class;
        case Short.SIZE -> short.class;
        case Integer.SIZE -> int.class;
        case Long.SIZE -> long.class;
        default -> null;
      };
      default -> null;
    };
  }

  /** Copies the elements to a tensor's memory. */
  void store(MemorySegment data, DataType type) {
    ValueLayout layout = layout(type);
    long offset = 0;
    for (Object each : rows) {
      Object row = each instanceof Object[] boxed ? unbox(boxed, type) : each;
      int length = Array.getLength(row);
      if (row instanceof boolean[] flags) {
        for (int i = 0; i < length; i++) {
          data.set(ValueLayout.JAVA_BOOLEAN, offset + i, flags[i]);
        }
      } else {
        MemorySegment.copy(row, 0, data, layout, offset, length);
      }
      offset += length * layout.byteSize();
    }
  }

  /** Fills the arrays from a tensor's memory. */
  void load(MemorySegment data, DataType type) {
    ValueLayout layout = layout(type);
    long offset = 0;
    for (Object row : rows) {
      int length = Array.getLength(row);
      if (row instanceof Object[] || row instanceof boolean[]) {
        for (int i = 0; i < length; i++) {
          Array.set(row, i, layout.varHandle().get(data, offset + i * layout.byteSize()));
        }
      } else {
        MemorySegment.copy(data, layout, offset, row, 0, length);
      }
      offset += length * layout.byteSize();
    }
  }

  List<byte[]> strings() {
    List<byte[]> strings = new ArrayList<>();
    for (Object row : rows) {
      for (Object item : (Object[]) row) {
        strings.add(present(item) instanceof String text ? BinaryString.bytes(text) : (byte[]) item);
      }
    }
    return strings;
  }

  void loadStrings(byte[][] strings) {
    Iterator<byte[]> next = Arrays.asList(strings).iterator();
    for (Object row : rows) {
      Arrays.setAll((Object[]) row, i -> row instanceof String[] ? BinaryString.of(next.next()) : next.next());
    }
  }

  private void collect(Object array, int depth) {
    int length = Array.getLength(present(array));
    if (length != shape[depth]) {
      throw new IllegalArgumentException(
          "the array is ragged: dimension " + depth + " has both " + shape[depth] + " and " + length + " elements");
    }
    if (depth == shape.length - 1) {
      rows.add(array);
    } else {
      for (Object inner : (Object[]) array) {
        collect(inner, depth + 1);
      }
    }
  }

  private static Object unbox(Object[] boxed, DataType type) {
    Object row = Array.newInstance(carrier(type), boxed.length);
    for (int i = 0; i < boxed.length; i++) {
      Array.set(row, i, present(boxed[i]));
    }
    return row;
  }

  private static Object present(Object item) {
    return Objects.requireNonNull(item, "a tensor cannot hold null");
  }

  private static ValueLayout layout(DataType type) {
    return switch (type.byteSize()) {
      case 1 -> type == DataType.BOOL ? ValueLayout.JAVA_BOOLEAN : ValueLayout.JAVA_BYTE;
      case 2 -> ValueLayout.JAVA_SHORT;
      case 4 -> type == DataType.FLOAT ? ValueLayout.JAVA_FLOAT : ValueLayout.JAVA_INT;
      default -> type == DataType.DOUBLE ? ValueLayout.JAVA_DOUBLE : ValueLayout.JAVA_LONG;
    };
  }
}
