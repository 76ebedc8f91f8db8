using System.Text;

namespace OpDoc.TensorFlow;

/// <summary>Writes the few protocol buffers that the C API takes, so that the runtime needs no package.</summary>
internal sealed class ProtoWriter
{
    readonly List<byte> bytes = [];

    public ProtoWriter Number(int field, long value) => Varint((ulong)field << 3).Varint((ulong)value);

    public ProtoWriter Bytes(int field, byte[] value)
    {
        Varint((ulong)field << 3 | 2).Varint((ulong)value.Length).bytes.AddRange(value);
        return this;
    }

    public ProtoWriter Message(int field, ProtoWriter value) => Bytes(field, value.ToArray());

    public ProtoWriter Repeated(int field, IEnumerable<byte[]> values)
    {
        foreach (byte[] value in values) Bytes(field, value);
        return this;
    }

    public byte[] ToArray() => [.. bytes];

    ProtoWriter Varint(ulong value)
    {
        for (; value >= 0x80; value >>= 7) bytes.Add((byte)(value | 0x80));
        bytes.Add((byte)value);
        return this;
    }
}

/// <summary>Reads the strings and messages in a protocol buffer that TensorFlow wrote.</summary>
internal readonly struct ProtoReader(ReadOnlyMemory<byte> message)
{
    public ProtoReader Message(int field) => Messages(field).LastOrDefault();

    public string Text(int field) => Message(field).ToString();

    public override string ToString() => Encoding.UTF8.GetString(message.Span);

    /// <summary>The entries of a map whose keys are strings.</summary>
    public Dictionary<string, T> Map<T>(int field, Func<ProtoReader, T> read) =>
        Messages(field).ToDictionary(entry => entry.Text(1), entry => read(entry.Message(2)));

    public List<ProtoReader> Messages(int field)
    {
        List<ProtoReader> found = [];
        for (int position = 0; position < message.Length;)
        {
            ulong tag = Varint(ref position);
            ulong wireType = tag & 7;
            ulong varint = wireType is 0 or 2 ? Varint(ref position) : 0;
            int length = wireType switch { 1 => 8, 2 => (int)varint, 5 => 4, _ => 0 };
            if (tag == ((ulong)field << 3 | 2)) found.Add(new ProtoReader(message.Slice(position, length)));
            position += length;
        }
        return found;
    }

    ulong Varint(ref int position)
    {
        ulong value = 0;
        for (int shift = 0; ; shift += 7)
        {
            byte next = message.Span[position++];
            value |= (ulong)(next & 0x7F) << shift;
            if (next < 0x80) return value;
        }
    }
}
