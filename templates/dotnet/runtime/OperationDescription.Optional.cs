namespace OpDoc.TensorFlow;

// What the generated methods call for optional attrs. An attr left at its default stays unset, so that a graph
// still builds on a TensorFlow that is too old to know the attr.
public sealed partial class OperationDescription
{
    /// <summary>Sets an optional <c>int</c> attr, unless the value is its default.</summary>
    public OperationDescription OptionalInt(string name, long value, long defaultValue) =>
        value == defaultValue ? this : SetAttrInt(name, value);

    /// <summary>Sets an optional <c>float</c> attr, unless the value is its default.</summary>
    public OperationDescription OptionalFloat(string name, float value, float defaultValue) =>
        BitConverter.SingleToInt32Bits(value) == BitConverter.SingleToInt32Bits(defaultValue) ? this : SetAttrFloat(name, value);

    /// <summary>Sets an optional <c>bool</c> attr, unless the value is its default.</summary>
    public OperationDescription OptionalBool(string name, bool value, bool defaultValue) =>
        value == defaultValue ? this : SetAttrBool(name, value);

    /// <summary>Sets an optional <c>type</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalType(string name, DataType? value) => value is null ? this : SetAttrType(name, value.Value);

    /// <summary>Sets an optional <c>string</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalString(string name, string? value) => value is null ? this : SetAttrString(name, value);

    /// <summary>Sets an optional <c>shape</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalShape(string name, long[]? value) => value is null ? this : SetAttrShape(name, value);

    /// <summary>Sets an optional <c>tensor</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalTensor(string name, Tensor? value) => value is null ? this : SetAttrTensor(name, value);

    /// <summary>Sets an optional <c>func</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalFunction(string name, Function? value) => value is null ? this : SetAttrFunction(name, value);

    /// <summary>Sets an optional <c>list(int)</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalIntList(string name, long[]? value) => value is null ? this : SetAttrIntList(name, value);

    /// <summary>Sets an optional <c>list(float)</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalFloatList(string name, float[]? value) => value is null ? this : SetAttrFloatList(name, value);

    /// <summary>Sets an optional <c>list(bool)</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalBoolList(string name, bool[]? value) => value is null ? this : SetAttrBoolList(name, value);

    /// <summary>Sets an optional <c>list(type)</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalTypeList(string name, DataType[]? value) => value is null ? this : SetAttrTypeList(name, value);

    /// <summary>Sets an optional <c>list(string)</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalStringList(string name, string[]? value) => value is null ? this : SetAttrStringList(name, value);

    /// <summary>Sets an optional <c>list(shape)</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalShapeList(string name, long[]?[]? value) => value is null ? this : SetAttrShapeList(name, value);

    /// <summary>Sets an optional <c>list(tensor)</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalTensorList(string name, Tensor[]? value) => value is null ? this : SetAttrTensorList(name, value);

    /// <summary>Sets an optional <c>list(func)</c> attr, unless the value is null.</summary>
    public OperationDescription OptionalFunctionList(string name, Function[]? value) => value is null ? this : SetAttrFunctionList(name, value);
}
