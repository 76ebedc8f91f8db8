package org.tensorflow;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** A {@code TF_Tensor}. Whoever calls a method here keeps {@link #handle} acquired meanwhile. */
final class Storage {
  /** The size of a {@code TF_TString}. */
  private static final int STRING_BYTES = 24;
  private static final LongConsumer DELETE = Native.TF_DeleteTensor::call;

  final Handle handle;
  final long pointer;
  final DataType type;
  final long[] shape;
  private final long address;
  final long size;

  private Storage(long pointer, DataType type, long[] shape, LongConsumer delete) {
    this.pointer = pointer;
    this.type = type;
    this.shape = shape;
    // An empty tensor may have no buffer, and TensorFlow crashes if asked about one that is not there.
    boolean isEmpty = Shape.countElements(shape, 0) == 0;
    size = isEmpty ? 0 : Native.TF_TensorByteSize.call(pointer);
    address = isEmpty ? 0 : Native.TF_TensorData.call(pointer);
    handle = new Handle("Tensor", pointer, weigh(), delete);
  }

  private Storage(Storage shared) {
    handle = shared.handle.share();
    pointer = shared.pointer;
    type = shared.type;
    shape = shared.shape;
    address = shared.address;
    size = shared.size;
  }

  /** Takes over a tensor that TensorFlow made in {@code maker}. */
  static Storage adopt(long pointer, Keepable maker) {
    long[] shape = new long[(int) Native.TF_NumDims.call(pointer)];
    for (int i = 0; i < shape.length; i++) {
      shape[i] = Native.TF_Dim.call(pointer, i);
    }
    DataType type = DataType.fromNumber((int) Native.TF_TensorType.call(pointer));
    if (!type.isHandle()) {
      return new Storage(pointer, type, shape, DELETE);
    }
    maker.hold();
    return new Storage(pointer, type, shape, DELETE.andThen(deleted -> maker.release()));
  }

  static Storage filled(DataType type, long[] shape, Consumer<MemorySegment> fill) {
    return filled(type, shape.clone(), byteSize(shape, type.byteSize()), fill);
  }

  static Storage filled(DataType type, long[] shape, long size, Consumer<MemorySegment> fill) {
    long pointer;
    try (Call call = new Call()) {
      pointer = Native.TF_AllocateTensor.call(type.number, call.array(shape), shape.length, size);
    }
    Storage storage = new Storage(pointer, type, shape, DELETE);
    try {
      if (storage.address == 0 && size > 0) {
        throw new OutOfMemoryError("TensorFlow could not allocate " + size + " bytes for a " + storage);
      }
      fill.accept(storage.memory());
      return storage;
    } catch (RuntimeException | Error e) {
      storage.handle.close();
      throw e;
    } finally {
      Reference.reachabilityFence(storage);
    }
  }

  /** Goes through a {@code TensorProto}, the one way in the C API to a tensor that frees its own strings. */
  static Storage ofStrings(long[] sizes, List<byte[]> strings) {
    long[] shape = sizes.clone();
    byteSize(shape, STRING_BYTES);
    Proto proto = new Proto().number(1, DataType.STRING.number).message(2, Shape.of(shape).toProto());
    strings.forEach(string -> proto.bytes(8, string));
    try (Call call = new Call()) {
      long buffer = call.buffer(proto.toBytes());
      long pointer = Native.TF_AllocateTensor.call(DataType.STRING.number, call.words(1), 1, 0);
      Native.TF_TensorFromProto.call(buffer, pointer, call.status());
      RuntimeException failure = call.failure();
      if (failure != null) {
        Native.TF_DeleteTensor.call(pointer);
        throw failure;
      }
      return new Storage(pointer, DataType.STRING, shape, DELETE);
    }
  }

  static long byteSize(long[] shape, int elementSize) {
    long count = Shape.countElements(shape, 0);
    if (count > Long.MAX_VALUE / elementSize) {
      throw new IllegalArgumentException("a tensor of shape " + Arrays.toString(shape) + " is too large");
    }
    return count * elementSize;
  }

  MemorySegment memory() {
    return Native.MEMORY.asSlice(address, size);
  }

  byte[][] strings() {
    return IntStream.range(0, Math.toIntExact(size / STRING_BYTES)).mapToObj(index -> {
      long element = address + (long) STRING_BYTES * index;
      return Native.bytes(Native.TF_StringGetDataPointer.call(element), Native.TF_StringGetSize.call(element));
    }).toArray(byte[][]::new);
  }

  /** Whether another tensor, such as a variable's, has the same memory. */
  boolean isShared() {
    return size > 0 && Native.TF_TensorMaybeMove.call(pointer) == 0;
  }

  boolean contains(Storage other) {
    return address <= other.address && other.address + other.size <= address + size;
  }

  /** Not for a resource or a variant. */
  Storage copy() {
    return type == DataType.STRING
        ? ofStrings(shape, Arrays.asList(strings()))
        : filled(type, shape, size, data -> data.copyFrom(memory()));
  }

  /** A {@code TensorProto}. The C API writes one only for an attr. */
  byte[] toProto() {
    try (Graph graph = new Graph(); Call call = new Call()) {
      long name = call.text("NoOp");
      long description = Native.TF_NewOperation.call(call.use(graph.handle), name, name);
      Native.TF_SetAttrTensor.call(description, call.text("_value"), pointer, call.status());
      RuntimeException failure = call.failure();
      long operation = Native.TF_FinishOperation.call(description, call.status());
      if (failure != null) {
        throw failure;
      }
      long buffer = call.emptyBuffer();
      Native.TF_OperationGetAttrValueProto.call(operation, call.text("_value"), buffer, call.status());
      return new Proto.Reader(call.read(buffer)).message(8).toBytes();
    }
  }

  /** Another owner of the same tensor, which keeps it even if this one is closed. */
  Storage share() {
    return new Storage(this);
  }

  /** The pointer. The tensor is deleted when the call ends. */
  long giveTo(Call call) {
    call.atEnd(handle::close);
    return pointer;
  }

  @Override
  public String toString() {
    return type + " tensor with shape " + Arrays.toString(shape);
  }

  private long weigh() {
    long weight = Reclaimer.TENSOR_WEIGHT + (address == 0 ? 0 : size);
    if (type == DataType.STRING) {
      for (long element = address; element < address + size; element += STRING_BYTES) {
        weight += Native.TF_StringGetSize.call(element);
      }
    }
    return type.isHandle() ? weight + Reclaimer.UNKNOWN_WEIGHT : weight;
  }
}
