package org.tensorflow;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * An array of any rank, in native memory. Close it to free that memory at once; otherwise it is freed some time after
 * the garbage collector, which cannot see its size, finds it unused.
 *
 * <pre>{@code
 * try (Tensor<Float> matrix = Tensors.create(new float[][] {{1, 2}, {3, 4}});
 *     Tensor<Half> halves = Tensor.of(Half.class, new long[] {2}, 0.5, 1.5)) {
 *   float[][] copy = matrix.copyTo(new float[2][2]);
 * }
 * }</pre>
 *
 * @param <T> the type of its elements
 */
@SuppressWarnings("restricted")
public final class Tensor<T> implements AutoCloseable {
  /** The size of a {@code TF_TString}. */
  private static final int STRING_BYTES = 24;

  final Handle handle;
  private final DataType type;
  private final long[] shape;
  private final long address;
  private final long size;
  /** A fetched tensor may share its memory with a constant or a variable of the session. */
  private final boolean isFetched;
  private Arena views;
  private MemorySegment view;

  private Tensor(long pointer, DataType type, long[] shape, boolean isFetched) {
    handle = new Handle("Tensor", pointer, Native.TF_DeleteTensor::call);
    this.type = type;
    this.shape = shape;
    this.isFetched = isFetched;
    // An empty tensor may have no buffer, and TensorFlow crashes if asked about one that is not there.
    boolean isEmpty = Shape.countElements(shape, 0) == 0;
    size = isEmpty ? 0 : Native.TF_TensorByteSize.call(pointer);
    address = isEmpty ? 0 : Native.TF_TensorData.call(pointer);
    Reference.reachabilityFence(handle);
  }

  /** Copies a scalar or a rectangular array. A {@code String} or a {@code byte[]} is one string element. */
  public static Tensor<?> create(Object obj) {
    return fromArrays(obj, NestedArrays.typeOf(obj));
  }

  /** Copies a scalar or a rectangular array, whose primitives must be of the same kind and width as {@code type}. */
  public static <T> Tensor<T> create(Object obj, Class<T> type) {
    return fromArrays(obj, DataType.fromClass(type));
  }

  /** Copies the rest of a buffer, in row-major order. */
  public static Tensor<Integer> create(long[] shape, IntBuffer data) {
    return fromBuffer(DataType.INT32, shape, data, inOrder(data.order(), ValueLayout.JAVA_INT));
  }

  /** Copies the rest of a buffer, in row-major order. */
  public static Tensor<Long> create(long[] shape, LongBuffer data) {
    return fromBuffer(DataType.INT64, shape, data, inOrder(data.order(), ValueLayout.JAVA_LONG));
  }

  /** Copies the rest of a buffer, in row-major order. */
  public static Tensor<Float> create(long[] shape, FloatBuffer data) {
    return fromBuffer(DataType.FLOAT, shape, data, inOrder(data.order(), ValueLayout.JAVA_FLOAT));
  }

  /** Copies the rest of a buffer, in row-major order. */
  public static Tensor<Double> create(long[] shape, DoubleBuffer data) {
    return fromBuffer(DataType.DOUBLE, shape, data, inOrder(data.order(), ValueLayout.JAVA_DOUBLE));
  }

  /** Copies the rest of a buffer, which holds elements of any type but strings, in native byte order. */
  public static <T> Tensor<T> create(Class<T> type, long[] shape, ByteBuffer data) {
    return fromBuffer(DataType.fromClass(type), shape, data, ValueLayout.JAVA_BYTE);
  }

  /** Copies memory that holds elements of any type but strings, in native byte order. */
  public static <T> Tensor<T> create(Class<T> type, long[] shape, MemorySegment data) {
    return fromMemory(DataType.fromClass(type), shape, data, ValueLayout.JAVA_BYTE);
  }

  /** Makes a tensor of zeros or empty strings. To fill it without a copy, write to {@link #data}. */
  public static <T> Tensor<T> allocate(Class<T> type, long... shape) {
    DataType dataType = DataType.fromClass(type);
    return dataType == DataType.STRING
        ? fromStrings(shape, List.of())
        : filled(dataType, shape, data -> data.fill((byte) 0));
  }

  /** Makes a tensor of any numeric type from integers in row-major order. A uint64 is given by its 64 bits. */
  public static <T> Tensor<T> of(Class<T> type, long[] shape, long... values) {
    return fromNumbers(DataType.fromClass(type), shape, values.length, elements -> {
      for (int i = 0; i < values.length; i++) {
        elements.set(i, values[i]);
      }
    });
  }

  /**
   * Makes a tensor of any floating-point type from values in row-major order, each rounded to the type. A complex
   * element takes two: its real part, then its imaginary part.
   */
  public static <T> Tensor<T> of(Class<T> type, long[] shape, double... values) {
    return fromNumbers(DataType.fromClass(type), shape, values.length, elements -> {
      for (int i = 0; i < values.length; i++) {
        elements.set(i, values[i]);
      }
    });
  }

  /** Returns the type of its elements. */
  public DataType dataType() {
    return type;
  }

  /** Returns the size of each dimension. */
  public long[] shape() {
    return shape.clone();
  }

  /** Returns its rank: 0 for a scalar, 1 for a vector. */
  public int numDimensions() {
    return shape.length;
  }

  /** Returns how many elements it has. */
  public int numElements() {
    return Math.toIntExact(Shape.countElements(shape, 0));
  }

  /** Returns the size of its memory. For more than 2 GB, use that of {@link #data}. */
  public int numBytes() {
    return Math.toIntExact(size);
  }

  /**
   * Returns this tensor, with its element type known to the compiler.
   *
   * @throws IllegalArgumentException if its elements are of another type
   */
  @SuppressWarnings("unchecked")
  public <U> Tensor<U> expect(Class<U> type) {
    this.type.require(DataType.fromClass(type));
    return (Tensor<U>) this;
  }

  /** Returns the value of a float scalar. */
  public float floatValue() {
    return scalar(DataType.FLOAT, data -> data.get(ValueLayout.JAVA_FLOAT, 0));
  }

  /** Returns the value of a double scalar. */
  public double doubleValue() {
    return scalar(DataType.DOUBLE, data -> data.get(ValueLayout.JAVA_DOUBLE, 0));
  }

  /** Returns the value of an int32 scalar. */
  public int intValue() {
    return scalar(DataType.INT32, data -> data.get(ValueLayout.JAVA_INT, 0));
  }

  /** Returns the value of an int64 scalar. */
  public long longValue() {
    return scalar(DataType.INT64, data -> data.get(ValueLayout.JAVA_LONG, 0));
  }

  /** Returns the value of a bool scalar. */
  public boolean booleanValue() {
    return scalar(DataType.BOOL, data -> data.get(ValueLayout.JAVA_BOOLEAN, 0));
  }

  /** Returns the value of a string scalar. */
  public byte[] bytesValue() {
    return scalar(DataType.STRING, data -> string(0));
  }

  /** Returns the elements of an integer, quantized or bool tensor in row-major order. */
  public long[] toLongs() {
    return numbers(elements -> IntStream.range(0, elements.count()).mapToLong(elements::getLong).toArray());
  }

  /** Returns the elements of any numeric tensor in row-major order. A complex element gives two. */
  public double[] toDoubles() {
    return numbers(elements -> IntStream.range(0, elements.count()).mapToDouble(elements::getDouble).toArray());
  }

  /** Returns the elements of a string tensor in row-major order. */
  public byte[][] toByteStrings() {
    type.require(DataType.STRING);
    return read(data -> IntStream.range(0, numElements()).mapToObj(this::string).toArray(byte[][]::new));
  }

  /**
   * Copies the elements into an array of the same shape, and returns that. Strings go to arrays of {@code String} or
   * of {@code byte[]}.
   */
  public <U> U copyTo(U dst) {
    NestedArrays arrays = new NestedArrays(dst, type);
    // A Java array has no sizes beyond its first empty dimension.
    long[] visible = shape.clone();
    for (int i = 1; i < visible.length; i++) {
      visible[i] = visible[i - 1] == 0 ? 0 : visible[i];
    }
    if (shape.length == 0 || !Arrays.equals(arrays.shape, visible)) {
      throw new IllegalArgumentException("cannot copy a " + this + " to " + (arrays.shape.length == 0
          ? "a scalar: use floatValue() or its kin" : "an array of shape " + Arrays.toString(arrays.shape)));
    }
    if (type == DataType.STRING) {
      arrays.loadStrings(toByteStrings());
    } else {
      access(data -> arrays.load(data, type));
    }
    return dst;
  }

  /** Copies the elements of an int32 tensor to a buffer. */
  public void writeTo(IntBuffer dst) {
    type.require(DataType.INT32);
    toBuffer(dst, inOrder(dst.order(), ValueLayout.JAVA_INT));
  }

  /** Copies the elements of an int64 tensor to a buffer. */
  public void writeTo(LongBuffer dst) {
    type.require(DataType.INT64);
    toBuffer(dst, inOrder(dst.order(), ValueLayout.JAVA_LONG));
  }

  /** Copies the elements of a float tensor to a buffer. */
  public void writeTo(FloatBuffer dst) {
    type.require(DataType.FLOAT);
    toBuffer(dst, inOrder(dst.order(), ValueLayout.JAVA_FLOAT));
  }

  /** Copies the elements of a double tensor to a buffer. */
  public void writeTo(DoubleBuffer dst) {
    type.require(DataType.DOUBLE);
    toBuffer(dst, inOrder(dst.order(), ValueLayout.JAVA_DOUBLE));
  }

  /** Copies the elements, of any type but strings, to a buffer in native byte order. */
  public void writeTo(ByteBuffer dst) {
    requireFixedSize(type);
    toBuffer(dst, ValueLayout.JAVA_BYTE);
  }

  /**
   * Returns the tensor's own memory, without copying. Using it after {@link #close} throws an exception. It is
   * read-only for a fetched tensor, whose memory may be that of a constant or a variable.
   */
  public synchronized MemorySegment data() {
    requireFixedSize(type);
    access(data -> {
      if (view == null) {
        views = Arena.ofShared();
        // The action makes the segment refer to the handle, which is then not collected while the segment is in use.
        view = data.reinterpret(views, ignored -> Reference.reachabilityFence(handle));
      }
    });
    return isFetched ? view.asReadOnly() : view;
  }

  /** Frees the tensor, once the calls that are using it have ended. */
  @Override
  public synchronized void close() {
    if (views != null) {
      views.close();
      views = null;
    }
    handle.close();
  }

  /** Returns its elements as text, such as {@code [[1.0, 2.0], [3.0, 4.0]]}. */
  public String contentToString() {
    return TensorText.of(this);
  }

  @Override
  public String toString() {
    return type + " tensor with shape " + Arrays.toString(shape);
  }

  static Tensor<?> fetched(long pointer) {
    long[] shape = new long[(int) Native.TF_NumDims.call(pointer)];
    for (int i = 0; i < shape.length; i++) {
      shape[i] = Native.TF_Dim.call(pointer, i);
    }
    return new Tensor<>(pointer, DataType.fromNumber((int) Native.TF_TensorType.call(pointer)), shape, true);
  }

  private static <T> Tensor<T> fromArrays(Object value, DataType type) {
    NestedArrays arrays = new NestedArrays(value, type);
    return type == DataType.STRING
        ? fromStrings(arrays.shape, arrays.strings())
        : filled(type, arrays.shape, data -> arrays.store(data, type));
  }

  private static <T> Tensor<T> fromBuffer(DataType type, long[] shape, Buffer buffer, ValueLayout layout) {
    Tensor<T> tensor = fromMemory(type, shape, MemorySegment.ofBuffer(buffer), layout);
    buffer.position(buffer.limit());
    return tensor;
  }

  private static <T> Tensor<T> fromMemory(DataType type, long[] shape, MemorySegment source, ValueLayout layout) {
    requireSize(type, shape, source.byteSize());
    long count = source.byteSize() / layout.byteSize();
    return filled(type, shape, data ->
        MemorySegment.copy(source, layout, 0, data, layout.withOrder(ByteOrder.nativeOrder()), 0, count));
  }

  private static <T> Tensor<T> fromNumbers(DataType type, long[] shape, long count, Consumer<Elements> fill) {
    requireSize(type, shape, count * type.partSize());
    return filled(type, shape, data -> fill.accept(new Elements(type, data)));
  }

  /** Goes through a {@code TensorProto}, the one way in the C API to a tensor that frees its own strings. */
  private static <T> Tensor<T> fromStrings(long[] sizes, List<byte[]> strings) {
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
      return new Tensor<>(pointer, DataType.STRING, shape, false);
    }
  }

  private static <T> Tensor<T> filled(DataType type, long[] sizes, Consumer<MemorySegment> fill) {
    requireFixedSize(type);
    long[] shape = sizes.clone();
    long size = byteSize(shape, type.byteSize());
    long pointer;
    try (Call call = new Call()) {
      pointer = Native.TF_AllocateTensor.call(type.number, call.array(shape), shape.length, size);
    }
    Tensor<T> tensor = new Tensor<>(pointer, type, shape, false);
    try {
      if (tensor.address == 0 && size > 0) {
        throw new OutOfMemoryError("TensorFlow could not allocate " + size + " bytes for a " + tensor);
      }
      tensor.access(fill);
      return tensor;
    } catch (RuntimeException | Error e) {
      tensor.close();
      throw e;
    }
  }

  private static long byteSize(long[] shape, int elementSize) {
    long count = Shape.countElements(shape, 0);
    if (count > Long.MAX_VALUE / elementSize) {
      throw new IllegalArgumentException("a tensor of shape " + Arrays.toString(shape) + " is too large");
    }
    return count * elementSize;
  }

  private static void requireSize(DataType type, long[] shape, long given) {
    requireFixedSize(type);
    long needed = byteSize(shape, type.byteSize());
    if (given != needed) {
      throw new IllegalArgumentException("a " + type + " tensor with shape " + Arrays.toString(shape) + " takes "
          + needed / type.partSize() + " numbers (" + needed + " bytes), but " + given + " bytes' worth were given");
    }
  }

  /** Strings and handles are pointers, which must be neither exposed nor made up. */
  private static void requireFixedSize(DataType type) {
    if (type.byteSize() < 0) {
      throw new IllegalArgumentException("the elements of a " + type + " tensor are not plain numbers"
          + (type == DataType.STRING ? ": use Tensors.create and toByteStrings" : ""));
    }
  }

  private static ValueLayout inOrder(ByteOrder order, ValueLayout layout) {
    return layout.withOrder(order).withByteAlignment(1);
  }

  private void toBuffer(Buffer buffer, ValueLayout layout) {
    long count = size / layout.byteSize();
    if (count > buffer.remaining()) {
      throw new BufferOverflowException();
    }
    MemorySegment target = MemorySegment.ofBuffer(buffer);
    access(data -> MemorySegment.copy(data, layout.withOrder(ByteOrder.nativeOrder()), 0, target, layout, 0, count));
    buffer.position(buffer.position() + (int) count);
  }

  private <R> R scalar(DataType expected, Function<MemorySegment, R> get) {
    if (type != expected || shape.length != 0) {
      throw new IllegalStateException("a " + this + " is not a " + expected + " scalar");
    }
    return read(get);
  }

  private <R> R numbers(Function<Elements, R> get) {
    requireFixedSize(type);
    return read(data -> get.apply(new Elements(type, data)));
  }

  /** The caller keeps the tensor open meanwhile. */
  private byte[] string(int index) {
    long element = address + (long) STRING_BYTES * index;
    return Native.bytes(Native.TF_StringGetDataPointer.call(element), Native.TF_StringGetSize.call(element));
  }

  private void access(Consumer<MemorySegment> action) {
    read(data -> {
      action.accept(data);
      return null;
    });
  }

  private <R> R read(Function<MemorySegment, R> action) {
    handle.acquire();
    try {
      return action.apply(Native.MEMORY.asSlice(address, size));
    } finally {
      handle.release();
    }
  }
}
