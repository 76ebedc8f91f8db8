using System.Runtime.InteropServices;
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

    public ProtoWriter Float(int field, float value)
    {
        Varint((ulong)field << 3 | 5).bytes.AddRange(BitConverter.GetBytes(value));
        return this;
    }

    public ProtoWriter Text(int field, string value) => Bytes(field, BinaryString.ToBytes(value));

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

/// <summary>Reads the fields of a protocol buffer. One that is cut short is an <see cref="InvalidDataException"/>.</summary>
internal readonly struct ProtoReader(ReadOnlyMemory<byte> message)
{
    public ReadOnlySpan<byte> Span => message.Span;

    public ReadOnlyMemory<byte> Memory => message;

    public bool Has(int field) => Fields(field).Any();

    public long Number(int field) => Fields(field).LastOrDefault().Varint;

    /// <summary>A repeated field of integers, packed or not.</summary>
    public IEnumerable<long> Numbers(int field) => Fields(field).SelectMany(each => each.WireType == 2 ? each.Content.Varints() : [each.Varint]);

    /// <summary>A field of floats: single, repeated or packed.</summary>
    public IEnumerable<float> Floats(int field) => Fields(field).SelectMany(each => MemoryMarshal.Cast<byte, float>(each.Content.Span).ToArray());

    public ProtoReader Message(int field) => Messages(field).LastOrDefault();

    public string Text(int field) => Message(field).ToString();

    public override string ToString() => Encoding.UTF8.GetString(message.Span);

    /// <summary>The entries of a map whose keys are strings.</summary>
    public Dictionary<string, T> Map<T>(int field, Func<ProtoReader, T> read) =>
        Messages(field).ToDictionary(entry => entry.Text(1), entry => read(entry.Message(2)));

    public IEnumerable<ProtoReader> Messages(int field) => Fields(field).Where(each => each.WireType == 2).Select(each => each.Content);

    /// <summary>A copy in which each message or string of one field has been changed.</summary>
    public ProtoReader Replace(int field, Func<ProtoReader, ProtoReader> change) => Join(Fields().Select(each =>
        each.Number == field ? new ProtoWriter().Bytes(field, change(each.Content).Span.ToArray()).ToArray() : each.Whole));

    /// <summary>A copy whose maps, which TensorFlow writes in any order, are in the order of their keys.</summary>
    public ProtoReader SortMaps(params int[] maps) => Join(Fields()
        .OrderBy(each => each.Number)
        .ThenBy(each => maps.Contains(each.Number) ? Convert.ToHexString(each.Content.Span) : "", StringComparer.Ordinal)
        .Select(each => each.Whole));

    static ProtoReader Join(IEnumerable<ReadOnlyMemory<byte>> parts)
    {
        using var joined = new MemoryStream();
        foreach (ReadOnlyMemory<byte> part in parts) joined.Write(part.Span);
        return new(joined.ToArray());
    }

    IEnumerable<Field> Fields(int field) => Fields().Where(each => each.Number == field);

    List<Field> Fields()
    {
        List<Field> found = [];
        for (int position = 0; position < message.Length;)
        {
            int start = position;
            ulong tag = Varint(ref position);
            int wireType = (int)(tag & 7);
            ulong varint = wireType is 0 or 2 ? Varint(ref position) : 0;
            ulong length = wireType switch { 1 => 8, 2 => varint, 5 => 4, _ => 0 };
            if (length > (ulong)(message.Length - position)) throw CutShort();
            int end = position + (int)length;
            found.Add(new((int)(tag >> 3), wireType, (long)varint, new ProtoReader(message[position..end]), message[start..end]));
            position = end;
        }
        return found;
    }

    List<long> Varints()
    {
        List<long> numbers = [];
        for (int position = 0; position < message.Length;) numbers.Add((long)Varint(ref position));
        return numbers;
    }

    static InvalidDataException CutShort() => new("The protocol buffer is cut short.");

    readonly record struct Field(int Number, int WireType, long Varint, ProtoReader Content, ReadOnlyMemory<byte> Whole);

    ulong Varint(ref int position)
    {
        ulong value = 0;
        for (int shift = 0; ; shift += 7)
        {
            byte next = position < message.Length ? message.Span[position++] : throw CutShort();
            value |= (ulong)(next & 0x7F) << shift;
            if (next < 0x80) return value;
        }
    }
}
