namespace OpDoc.TensorFlow;

// What the generated methods call for optional attrs. An attr left at its default stays unset, so that the op
// still works on a TensorFlow that is too old to know the attr.
public abstract partial class AttrSetters<TSelf>
{
    /// <summary>Sets an optional <c>int</c> attr, unless the value is its default.</summary>
    public TSelf OptionalInt(string name, long value, long defaultValue) =>
        value == defaultValue ? Self : SetAttrInt(name, value);

    /// <summary>Sets an optional <c>float</c> attr, unless the value is its default.</summary>
    public TSelf OptionalFloat(string name, float value, float defaultValue) =>
        BitConverter.SingleToInt32Bits(value) == BitConverter.SingleToInt32Bits(defaultValue) ? Self : SetAttrFloat(name, value);

    /// <summary>Sets an optional <c>bool</c> attr, unless the value is its default.</summary>
    public TSelf OptionalBool(string name, bool value, bool defaultValue) =>
        value == defaultValue ? Self : SetAttrBool(name, value);

    /// <summary>Sets an optional <c>type</c> attr, unless the value is null.</summary>
    public TSelf OptionalType(string name, DataType? value) => value is null ? Self : SetAttrType(name, value.Value);

    /// <summary>Sets an optional <c>string</c> attr, unless the value is null.</summary>
    public TSelf OptionalString(string name, string? value) => value is null ? Self : SetAttrString(name, value);

    /// <summary>Sets an optional <c>shape</c> attr, unless the value is null.</summary>
    public TSelf OptionalShape(string name, long[]? value) => value is null ? Self : SetAttrShape(name, value);

    /// <summary>Sets an optional <c>tensor</c> attr, unless the value is null.</summary>
    public TSelf OptionalTensor(string name, Tensor? value) => value is null ? Self : SetAttrTensor(name, value);

    /// <summary>Sets an optional <c>func</c> attr, unless the value is null.</summary>
    public TSelf OptionalFunction(string name, Function? value) => value is null ? Self : SetAttrFunction(name, value);

    /// <summary>Sets an optional <c>list(int)</c> attr, unless the value is null.</summary>
    public TSelf OptionalIntList(string name, long[]? value) => value is null ? Self : SetAttrIntList(name, value);

    /// <summary>Sets an optional <c>list(float)</c> attr, unless the value is null.</summary>
    public TSelf OptionalFloatList(string name, float[]? value) => value is null ? Self : SetAttrFloatList(name, value);

    /// <summary>Sets an optional <c>list(bool)</c> attr, unless the value is null.</summary>
    public TSelf OptionalBoolList(string name, bool[]? value) => value is null ? Self : SetAttrBoolList(name, value);

    /// <summary>Sets an optional <c>list(type)</c> attr, unless the value is null.</summary>
    public TSelf OptionalTypeList(string name, DataType[]? value) => value is null ? Self : SetAttrTypeList(name, value);

    /// <summary>Sets an optional <c>list(string)</c> attr, unless the value is null.</summary>
    public TSelf OptionalStringList(string name, string[]? value) => value is null ? Self : SetAttrStringList(name, value);

    /// <summary>Sets an optional <c>list(shape)</c> attr, unless the value is null.</summary>
    public TSelf OptionalShapeList(string name, long[]?[]? value) => value is null ? Self : SetAttrShapeList(name, value);

    /// <summary>Sets an optional <c>list(tensor)</c> attr, unless the value is null.</summary>
    public TSelf OptionalTensorList(string name, Tensor[]? value) => value is null ? Self : SetAttrTensorList(name, value);

    /// <summary>Sets an optional <c>list(func)</c> attr, unless the value is null.</summary>
    public TSelf OptionalFunctionList(string name, Function[]? value) => value is null ? Self : SetAttrFunctionList(name, value);
}
