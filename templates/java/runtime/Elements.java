package org.tensorflow;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Reads and writes a tensor's memory one number at a time, whatever its type. A complex element is two numbers. */
final class Elements {
  private final DataType type;
  private final MemorySegment data;
  private final int width;
  private final SmallFloat format;

  Elements(DataType type, MemorySegment data) {
    this.type = type;
    this.data = data;
    width = type.partSize();
    format = type.kind == DataType.Kind.REAL && width < Float.BYTES ? SmallFloat.valueOf(type.name()) : null;
  }

  int count() {
    return Math.toIntExact(data.byteSize() / width);
  }

  long getLong(int index) {
    requireIntegers();
    return narrow(bits(index));
  }

  double getDouble(int index) {
    if (!isFloating()) {
      long value = getLong(index);
      return value < 0 && type == DataType.UINT64 ? 2.0 * (value >>> 1 | value & 1) : value;
    }
    long bits = bits(index);
    return format != null ? format.decode((int) bits)
        : width == Float.BYTES ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
  }

  void set(int index, long value) {
    if (isFloating()) {
      set(index, (double) value);
    } else if (narrow(value) != value) {
      throw new IllegalArgumentException(value + " is out of range for " + type);
    } else {
      setBits(index, value & -1L >>> (Long.SIZE - type.bits));
    }
  }

  void set(int index, double value) {
    if (!isFloating()) {
      throw new IllegalArgumentException("a " + type + " tensor cannot hold floating-point values");
    }
    setBits(index, format != null ? format.encode(value)
        : width == Float.BYTES ? Float.floatToRawIntBits((float) value) : Double.doubleToRawLongBits(value));
  }

  private boolean isFloating() {
    return type.kind == DataType.Kind.REAL || type.kind == DataType.Kind.COMPLEX;
  }

  private void requireIntegers() {
    if (isFloating()) {
      throw new IllegalArgumentException("a " + type + " tensor does not hold integers");
    }
  }

  /** The value of the low bits that the type has. */
  private long narrow(long value) {
    int spare = Long.SIZE - type.bits;
    return type.kind == DataType.Kind.SIGNED ? value << spare >> spare : value << spare >>> spare;
  }

  private long bits(int index) {
    return switch (width) {
      case 1 -> data.getAtIndex(ValueLayout.JAVA_BYTE, index);
      case 2 -> data.getAtIndex(ValueLayout.JAVA_SHORT, index);
      case 4 -> data.getAtIndex(ValueLayout.JAVA_INT, index);
      default -> data.getAtIndex(ValueLayout.JAVA_LONG, index);
    };
  }

  private void setBits(int index, long bits) {
    switch (width) {
      case 1 -> data.setAtIndex(ValueLayout.JAVA_BYTE, index, (byte) bits);
      case 2 -> data.setAtIndex(ValueLayout.JAVA_SHORT, index, (short) bits);
      case 4 -> data.setAtIndex(ValueLayout.JAVA_INT, index, (int) bits);
      default -> data.setAtIndex(ValueLayout.JAVA_LONG, index, bits);
    }
  }
}
