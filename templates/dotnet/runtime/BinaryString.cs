using System.Buffers;
using System.Text;

namespace OpDoc.TensorFlow;

/// <summary>Carries arbitrary bytes, such as a serialized proto, in a <see cref="string"/> attr or tensor.</summary>
/// <remarks>
/// TensorFlow's strings are bytes. Text travels as UTF-8, and a byte that is not part of valid UTF-8 stands in a
/// .NET string as the lone surrogate U+DC00 plus that byte. Nothing is lost in either direction.
/// </remarks>
public static class BinaryString
{
    const int Escape = 0xDC00;

    /// <summary>The string that reaches TensorFlow as exactly these bytes.</summary>
    /// <param name="bytes">Any bytes.</param>
    public static string FromBytes(params byte[] bytes)
    {
        ArgumentNullException.ThrowIfNull(bytes);
        var text = new char[bytes.Length];
        int length = 0;
        for (int position = 0; ;)
        {
            OperationStatus status = System.Text.Unicode.Utf8.ToUtf16(
                bytes.AsSpan(position), text.AsSpan(length), out int read, out int written, replaceInvalidSequences: false);
            (position, length) = (position + read, length + written);
            if (status == OperationStatus.Done) return new string(text, 0, length);
            text[length++] = (char)(Escape + bytes[position++]);
        }
    }

    /// <summary>The string that reaches TensorFlow as the bytes that these digits spell.</summary>
    /// <param name="digits">Two hexadecimal digits for each byte, as in <c>"FF00"</c>.</param>
    public static string FromHex(string digits) => FromBytes(Convert.FromHexString(digits));

    /// <summary>The bytes that TensorFlow receives for this string.</summary>
    /// <param name="text">Text, or the result of <see cref="FromBytes"/>.</param>
    /// <exception cref="ArgumentException">The text has a lone surrogate that stands for no byte.</exception>
    public static byte[] ToBytes(string text)
    {
        ArgumentNullException.ThrowIfNull(text);
        var bytes = new byte[Encoding.UTF8.GetByteCount(text)];
        int length = 0;
        for (int position = 0; ;)
        {
            OperationStatus status = System.Text.Unicode.Utf8.FromUtf16(
                text.AsSpan(position), bytes.AsSpan(length), out int read, out int written, replaceInvalidSequences: false);
            (position, length) = (position + read, length + written);
            if (status == OperationStatus.Done) return length == bytes.Length ? bytes : bytes[..length];
            int escaped = text[position++] - Escape;
            if (escaped is < 0x80 or > 0xFF)
                throw new ArgumentException($"The character at {position - 1} is half of a surrogate pair.", nameof(text));
            bytes[length++] = (byte)escaped;
        }
    }
}
