package org.tensorflow;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * A string tensor in a {@code ByteBuffer}, as the original API has it: a 64-bit offset for each element, and then each
 * element's length as a varint and its bytes.
 */
final class StringEncoding {
  private StringEncoding() {}

  static byte[] encode(byte[][] strings) {
    ByteBuffer offsets = ByteBuffer.allocate(Math.multiplyExact(strings.length, Long.BYTES));
    Proto elements = new Proto();
    for (byte[] string : strings) {
      offsets.order(ByteOrder.nativeOrder()).putLong(elements.size());
      elements.sized(string, string.length);
    }
    return ByteBuffer.allocate(offsets.capacity() + elements.size()).put(offsets.flip())
        .put(elements.buffer(), 0, elements.size()).array();
  }

  /** Reads the rest of the buffer. */
  static List<byte[]> decode(ByteBuffer data, long count) {
    ByteBuffer in = data.slice().order(ByteOrder.nativeOrder());
    require(count <= in.limit() / Long.BYTES, count);
    int start = (int) count * Long.BYTES;
    List<byte[]> strings = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long offset = in.getLong(i * Long.BYTES);
      require(offset >= 0 && offset < in.limit() - start, count);
      long length = Proto.Reader.varint(in.position(start + (int) offset));
      require(length >= 0 && length <= in.remaining(), count);
      strings.add(new byte[(int) length]);
      in.get(strings.getLast());
    }
    data.position(data.limit());
    return strings;
  }

  private static void require(boolean holds, long count) {
    if (!holds) {
      throw new IllegalArgumentException(
          "the buffer does not hold " + count + " strings, as 64-bit offsets and then each one's length and bytes");
    }
  }
}
