using System.Runtime.CompilerServices;

namespace OpDoc.TensorFlow;

/// <summary>Sets the attrs of an operation, which is then added to a graph or run at once.</summary>
/// <typeparam name="TSelf">What each setter returns, so that calls can be chained.</typeparam>
public abstract partial class AttrSetters<TSelf> where TSelf : AttrSetters<TSelf>
{
    private protected AttrSetters() { }

    TSelf Self => Unsafe.As<TSelf>(this);

    /// <summary>Sets an <c>int</c> attr.</summary>
    public TSelf SetAttrInt(string name, long value) => Set(new(name, AttrKind.Int, value, null));

    /// <summary>Sets a <c>float</c> attr.</summary>
    public TSelf SetAttrFloat(string name, float value) => Set(new(name, AttrKind.Float, BitConverter.SingleToInt32Bits(value), null));

    /// <summary>Sets a <c>bool</c> attr.</summary>
    public TSelf SetAttrBool(string name, bool value) => Set(new(name, AttrKind.Bool, value ? 1 : 0, null));

    /// <summary>Sets a <c>type</c> attr.</summary>
    public TSelf SetAttrType(string name, DataType value) => Set(new(name, AttrKind.Type, (long)value, null));

    /// <summary>Sets a <c>string</c> attr. For arbitrary bytes, see <see cref="BinaryString"/>.</summary>
    public TSelf SetAttrString(string name, string value) => Set(new(name, AttrKind.String, 0, BinaryString.ToBytes(Required(value, name))));

    /// <summary>Sets a <c>shape</c> attr: -1 is an unknown size, and null an unknown rank.</summary>
    public TSelf SetAttrShape(string name, long[]? value) => Set(new(name, AttrKind.Shape, 0, TensorShape.Partial(value, name)));

    /// <summary>Sets a <c>tensor</c> attr. The tensor is read when the operation is finished or run.</summary>
    public TSelf SetAttrTensor(string name, Tensor value) => Set(new(name, AttrKind.Tensor, 0, Required(value, name)));

    /// <summary>Sets a <c>func</c> attr.</summary>
    public TSelf SetAttrFunction(string name, Function value) => Set(new(name, AttrKind.Function, 0, Required(value, name)));

    /// <summary>Sets a <c>list(int)</c> attr.</summary>
    public TSelf SetAttrIntList(string name, long[] values) => SetList(name, AttrKind.Int, Required(values, name).AsSpan().ToArray());

    /// <summary>Sets a <c>list(float)</c> attr.</summary>
    public TSelf SetAttrFloatList(string name, float[] values) => SetList(name, AttrKind.Float, Required(values, name).AsSpan().ToArray());

    /// <summary>Sets a <c>list(bool)</c> attr.</summary>
    public TSelf SetAttrBoolList(string name, bool[] values) => SetList(name, AttrKind.Bool, Required(values, name).AsSpan().ToArray());

    /// <summary>Sets a <c>list(type)</c> attr.</summary>
    public TSelf SetAttrTypeList(string name, DataType[] values) => SetList(name, AttrKind.Type, Required(values, name).AsSpan().ToArray());

    /// <summary>Sets a <c>list(string)</c> attr.</summary>
    public TSelf SetAttrStringList(string name, string[] values) => SetList(name, AttrKind.String, Check.Items(values, name, BinaryString.ToBytes));

    /// <summary>Sets a <c>list(shape)</c> attr: -1 is an unknown size, and a null shape has an unknown rank.</summary>
    public TSelf SetAttrShapeList(string name, long[]?[] values) =>
        SetList(name, AttrKind.Shape, Array.ConvertAll(Required(values, name), shape => TensorShape.Partial(shape, name)));

    /// <summary>Sets a <c>list(tensor)</c> attr. The tensors are read when the operation is finished or run.</summary>
    public TSelf SetAttrTensorList(string name, Tensor[] values) => SetList(name, AttrKind.Tensor, Check.Items(values, name, each => each));

    /// <summary>Sets a <c>list(func)</c> attr.</summary>
    public TSelf SetAttrFunctionList(string name, Function[] values) => SetList(name, AttrKind.Function, Check.Items(values, name, each => each));

    /// <inheritdoc cref="SetAttrInt"/>
    public TSelf SetAttr(string name, long value) => SetAttrInt(name, value);

    /// <inheritdoc cref="SetAttrFloat"/>
    public TSelf SetAttr(string name, float value) => SetAttrFloat(name, value);

    /// <inheritdoc cref="SetAttrBool"/>
    public TSelf SetAttr(string name, bool value) => SetAttrBool(name, value);

    /// <inheritdoc cref="SetAttrType"/>
    public TSelf SetAttr(string name, DataType value) => SetAttrType(name, value);

    /// <inheritdoc cref="SetAttrString"/>
    public TSelf SetAttr(string name, string value) => SetAttrString(name, value);

    /// <inheritdoc cref="SetAttrTensor"/>
    public TSelf SetAttr(string name, Tensor value) => SetAttrTensor(name, value);

    /// <inheritdoc cref="SetAttrFunction"/>
    public TSelf SetAttr(string name, Function value) => SetAttrFunction(name, value);

    /// <summary>Sets any attr from a serialized <c>AttrValue</c>.</summary>
    public TSelf SetAttrValueProto(string name, byte[] proto) => Set(new(name, AttrKind.Serialized, 0, Required(proto, name).AsSpan().ToArray()));

    private protected abstract void Add(in AttrValue attr);

    static T Required<T>(T? value, string name) where T : class => value ?? throw new ArgumentNullException(name);

    TSelf SetList(string name, AttrKind kind, Array items) => Set(new(name, kind, items.Length, items, IsList: true));

    TSelf Set(in AttrValue attr)
    {
        Check.Name(attr.Name, "name");
        Add(attr);
        return Self;
    }
}
