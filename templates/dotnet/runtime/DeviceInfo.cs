namespace OpDoc.TensorFlow;

/// <summary>A device that ops can run on.</summary>
/// <param name="Name">Its whole name, such as <c>/job:localhost/replica:0/task:0/device:CPU:0</c>.</param>
/// <param name="Type">Its kind, such as <c>CPU</c>.</param>
/// <param name="MemoryBytes">The memory that TensorFlow counts on it.</param>
public sealed record DeviceInfo(string Name, string Type, long MemoryBytes)
{
    /// <summary>Reads and frees the TF_DeviceList that the last call gave.</summary>
    internal static DeviceInfo[] Take(nint list)
    {
        using var owned = new Handle(list, nameof(DeviceInfo), Native.TF_DeleteDeviceList);
        Status.Check();
        return [.. Enumerable.Range(0, Native.TF_DeviceListCount(list)).Select(index => new DeviceInfo(
            Native.Text(Native.TF_DeviceListName(list, index, Status.Pointer)),
            Native.Text(Native.TF_DeviceListType(list, index, Status.Pointer)),
            Native.TF_DeviceListMemoryBytes(list, index, Status.Pointer)))];
    }
}
