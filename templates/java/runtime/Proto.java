package org.tensorflow;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Writes and reads the few protocol buffers that the C API deals in, so that the runtime needs no dependency. */
final class Proto {
  private static final int VARINT = 0;
  private static final int FIXED64 = 1;
  private static final int DELIMITED = 2;
  private static final int FIXED32 = 5;

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  Proto number(int field, long value) {
    return varint(field << 3 | VARINT).varint(value);
  }

  Proto real(int field, float value) {
    varint(field << 3 | FIXED32);
    for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
      out.write(Float.floatToRawIntBits(value) >> shift);
    }
    return this;
  }

  Proto bytes(int field, byte[] value) {
    varint(field << 3 | DELIMITED).varint(value.length).out.writeBytes(value);
    return this;
  }

  Proto message(int field, Proto value) {
    return bytes(field, value.toBytes());
  }

  byte[] toBytes() {
    return out.toByteArray();
  }

  private Proto varint(long value) {
    for (; (value & ~0x7FL) != 0; value >>>= 7) {
      out.write((int) value | 0x80);
    }
    out.write((int) value);
    return this;
  }

  /** Reads the strings and messages in a message that TensorFlow wrote. */
  record Reader(ByteBuffer bytes) {
    Reader(byte[] bytes) {
      this(ByteBuffer.wrap(bytes));
    }

    Reader message(int field) {
      List<Reader> found = messages(field);
      return found.isEmpty() ? new Reader(new byte[0]) : found.getLast();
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

    private List<Reader> messages(int field) {
      List<Reader> found = new ArrayList<>();
      for (ByteBuffer in = bytes.duplicate(); in.hasRemaining(); ) {
        long tag = varint(in);
        int type = (int) tag & 7;
        long number = type == VARINT || type == DELIMITED ? varint(in) : 0;
        int length = switch (type) {
          case FIXED64 -> Long.BYTES;
          case DELIMITED -> (int) number;
          case FIXED32 -> Integer.BYTES;
          default -> 0;
        };
        if (tag == (field << 3 | DELIMITED)) {
          found.add(new Reader(in.slice(in.position(), length)));
        }
        in.position(in.position() + length);
      }
      return found;
    }

    private static long varint(ByteBuffer in) {
      long value = 0;
      for (int shift = 0; ; shift += 7) {
        byte next = in.get();
        value |= (next & 0x7FL) << shift;
        if (next >= 0) {
          return value;
        }
      }
    }
  }
}
