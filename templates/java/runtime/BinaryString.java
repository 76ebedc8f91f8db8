package org.tensorflow;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/**
 * Carries arbitrary bytes in a {@code String}, for string attrs and tensors that hold a serialized proto or an image.
 *
 * <pre>{@code
 * tf.stringJoin(parts, StringJoin.separator(BinaryString.of(new byte[] {(byte) 0xFF, 0})));
 * }</pre>
 *
 * <p>Text goes to TensorFlow as UTF-8. A byte that is not part of valid UTF-8 is held as one of the unpaired
 * surrogates U+DC80 to U+DCFF, which no text contains.
 */
public final class BinaryString {
  private static final int ESCAPE = 0xDC00;

  private BinaryString() {}

  /**
   * {@return the string that TensorFlow receives as exactly these bytes}
   *
   * @param bytes any bytes
   */
  public static String of(byte[] bytes) {
    CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer out = CharBuffer.allocate(bytes.length);
    while (decoder.decode(in, out, true).isError()) {
      out.put((char) (ESCAPE | Byte.toUnsignedInt(in.get())));
    }
    return out.flip().toString();
  }

  /**
   * {@return the string that TensorFlow receives as the bytes that hexadecimal digits such as "FF00" spell}
   *
   * @param digits two for each byte
   */
  public static String fromHex(String digits) {
    return of(HexFormat.of().parseHex(digits));
  }

  /**
   * {@return the bytes that TensorFlow receives for a string}
   *
   * @param text text, or what {@link #of} gave
   * @throws IllegalArgumentException if it has an unpaired surrogate that stands for no byte
   */
  public static byte[] bytes(String text) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(text.length());
    int start = 0;
    for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
      int point = text.codePointAt(i);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        if ((point & ~0x7F) != (ESCAPE | 0x80)) {
          throw new IllegalArgumentException("the string has an unpaired surrogate at index " + i);
        }
        out.writeBytes(text.substring(start, i).getBytes(StandardCharsets.UTF_8));
        out.write(point);
        start = i + 1;
      }
    }
    out.writeBytes(text.substring(start).getBytes(StandardCharsets.UTF_8));
    return out.toByteArray();
  }
}
