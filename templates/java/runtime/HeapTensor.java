package org.tensorflow;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** A copy of a small eager result, which needs no freeing. */
record HeapTensor(DataType type, long[] shape, byte[] data) {
  private static final Native.Linked TYPE = Native.TFE_TensorHandleDataType.brief();
  private static final Native.Linked RANK = Native.TFE_TensorHandleNumDims.brief();
  private static final Native.Linked SIZE = Native.TFE_TensorHandleDim.brief();
  private static final Native.Linked DATA = Native.TFE_TensorHandleDevicePointer.brief();

  /** Null if the type is newer than these bindings. */
  static DataType typeOf(long handle) {
    return DataType.find((int) TYPE.call(handle));
  }

  /** The handle is on the CPU. Null if the elements are not plain numbers, or cannot be read. */
  static HeapTensor of(Call call, long handle) {
    DataType type = typeOf(handle);
    if (type == null || type.byteSize() < 0) {
      return null;
    }
    long address = DATA.call(handle, call.status());
    if (call.failure() != null) {
      return null;
    }
    long status = call.workspace.status; // What has an address has a shape.
    long[] shape = new long[(int) RANK.call(handle, status)];
    long bytes = type.byteSize();
    for (int i = 0; i < shape.length; i++) {
      shape[i] = SIZE.call(handle, i, status);
      bytes *= shape[i];
    }
    byte[] data = new byte[(int) bytes];
    MemorySegment.copy(Native.MEMORY, ValueLayout.JAVA_BYTE, address, data, 0, data.length);
    return new HeapTensor(type, shape, data);
  }

  /** A new {@code TFE_TensorHandle}. */
  long toHandle() {
    try (Call call = new Call()) {
      long tensor = Storage.filled(type, shape, memory -> memory.copyFrom(MemorySegment.ofArray(data))).giveTo(call);
      long handle = Native.TFE_NewTensorHandle.call(tensor, call.status());
      call.check();
      return handle;
    }
  }
}
