package org.tensorflow;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Writes and reads the few protocol buffers that the C API deals in, so that the runtime needs no dependency. */
final class Proto {
  private static final int VARINT = 0;
  private static final int FIXED64 = 1;
  private static final int DELIMITED = 2;
  private static final int FIXED32 = 5;
  private static final int MAX_SIZE = Integer.MAX_VALUE - 8;

  private byte[] buffer = new byte[16];
  private int size;

  static Proto of(byte[] message) {
    return new Proto().append(message, 0, message.length);
  }

  Proto number(int field, long value) {
    return varint(field << 3 | VARINT).varint(value);
  }

  Proto real(int field, float value) {
    varint(field << 3 | FIXED32);
    for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
      write(Float.floatToRawIntBits(value) >> shift);
    }
    return this;
  }

  Proto bytes(int field, byte[] value) {
    return varint(field << 3 | DELIMITED).sized(value, value.length);
  }

  Proto message(int field, Proto value) {
    return varint(field << 3 | DELIMITED).sized(value.buffer, value.size);
  }

  /** The length as a varint, and then that many bytes. */
  Proto sized(byte[] value, int length) {
    return varint(length).append(value, 0, length);
  }

  int size() {
    return size;
  }

  /** The message is its first {@link #size} bytes. */
  byte[] buffer() {
    return buffer;
  }

  byte[] toBytes() {
    return Arrays.copyOf(buffer, size);
  }

  private Proto varint(long value) {
    for (; (value & ~0x7FL) != 0; value >>>= 7) {
      write((int) value | 0x80);
    }
    write((int) value);
    return this;
  }

  private void write(int value) {
    makeRoom(1);
    buffer[size++] = (byte) value;
  }

  private Proto append(byte[] values, int start, int length) {
    makeRoom(length);
    System.arraycopy(values, start, buffer, size, length);
    size += length;
    return this;
  }

  private void makeRoom(int length) {
    if (length > buffer.length - size) {
      if (length > MAX_SIZE - size) {
        throw new IllegalArgumentException("a protocol buffer cannot hold more than 2 GB");
      }
      buffer = Arrays.copyOf(buffer, Math.clamp(2L * size, size + length, MAX_SIZE));
    }
  }

  /** Reads a message. One that is malformed is an {@link IllegalArgumentException}. */
  record Reader(ByteBuffer bytes) {
    private interface Visitor {
      /** {@code number} starts at {@code start}. It is a varint, or the length of what is at {@code position}. */
      void visit(long number, int start, int position);
    }

    Reader(byte[] bytes) {
      this(ByteBuffer.wrap(bytes));
    }

    boolean isEmpty() {
      return !bytes.hasRemaining();
    }

    byte[] toBytes() {
      byte[] copy = new byte[bytes.remaining()];
      bytes.get(0, copy);
      return copy;
    }

    long number(int field) {
      List<Long> found = numbers(field);
      return found.isEmpty() ? 0 : found.getLast();
    }

    /** A repeated field that is not packed. */
    List<Long> numbers(int field) {
      List<Long> found = new ArrayList<>();
      scan(field << 3 | VARINT, (number, start, position) -> found.add(number));
      return found;
    }

    /** A repeated field of integers, packed or not. */
    List<Long> integers(int field) {
      List<Long> found = numbers(field);
      for (Reader packed : messages(field)) {
        for (ByteBuffer in = packed.bytes.duplicate(); in.hasRemaining(); ) {
          found.add(varint(in));
        }
      }
      return found;
    }

    /** A field of floats: single, repeated or packed. */
    List<Float> reals(int field) {
      List<Reader> runs = messages(field);
      scan(field << 3 | FIXED32, (number, start, position) -> runs.add(slice(position, Float.BYTES)));
      List<Float> found = new ArrayList<>();
      for (Reader run : runs) {
        for (ByteBuffer in = run.bytes.duplicate().order(ByteOrder.LITTLE_ENDIAN); in.remaining() >= Float.BYTES; ) {
          found.add(in.getFloat());
        }
      }
      return found;
    }

    Reader message(int field) {
      List<Reader> found = messages(field);
      return found.isEmpty() ? new Reader(new byte[0]) : found.getLast();
    }

    List<Reader> messages(int field) {
      List<Reader> found = new ArrayList<>();
      scan(field << 3 | DELIMITED, (length, start, position) -> found.add(slice(position, length)));
      return found;
    }

    String text(int field) {
      return StandardCharsets.UTF_8.decode(message(field).bytes).toString();
    }

    /** A map field whose keys are strings. */
    <V> Map<String, V> map(int field, Function<Reader, V> read) {
      Map<String, V> entries = new TreeMap<>();
      for (Reader entry : messages(field)) {
        entries.put(entry.text(1), read.apply(entry.message(2)));
      }
      return Collections.unmodifiableMap(entries);
    }

    /** A copy in which each message or string of a field is changed. */
    Reader replace(int field, UnaryOperator<Reader> change) {
      byte[] old = toBytes();
      Proto changed = new Proto();
      int[] copied = {0};
      scan(field << 3 | DELIMITED, (length, start, position) -> {
        byte[] value = change.apply(slice(position, length)).toBytes();
        changed.append(old, copied[0], start - copied[0]).sized(value, value.length);
        copied[0] = position + (int) length;
      });
      return new Reader(changed.append(old, copied[0], old.length - copied[0]).toBytes());
    }

    private Reader slice(int position, long length) {
      return new Reader(bytes.slice(position, (int) length));
    }

    private void scan(int wanted, Visitor visitor) {
      for (ByteBuffer in = bytes.duplicate(); in.hasRemaining(); ) {
        long tag = varint(in);
        int type = (int) tag & 7;
        int start = in.position();
        long number = type == VARINT || type == DELIMITED ? varint(in) : 0;
        long length = switch (type) {
          case FIXED64 -> Long.BYTES;
          case DELIMITED -> number;
          case FIXED32 -> Integer.BYTES;
          default -> 0;
        };
        if (length < 0 || length > in.remaining()) {
          throw new IllegalArgumentException("a protocol buffer is cut short");
        }
        if (tag == wanted) {
          visitor.visit(number, start, in.position());
        }
        in.position(in.position() + (int) length);
      }
    }

    static long varint(ByteBuffer in) {
      long value = 0;
      for (int shift = 0; in.hasRemaining(); shift += 7) {
        byte next = in.get();
        value |= (next & 0x7FL) << shift;
        if (next >= 0) {
          return value;
        }
      }
      throw new IllegalArgumentException("a protocol buffer is cut short");
    }
  }
}
