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
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * An array of any rank, in native memory. Close it to free that memory at once; otherwise it is freed after the
 * garbage collector finds it unused.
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
  private final DataType type;
  private final long[] shape;
  /** A result may share its memory with other results, so it is read-only. */
  private final boolean isResult;
  /** Replaced at most once, by a copy, when {@link #data} finds that TensorFlow has the memory too. */
  private Storage storage;
  private Arena views;
  private MemorySegment view;

  private Tensor(Storage storage, boolean isResult) {
    this.storage = storage;
    this.isResult = isResult;
    type = storage.type;
    shape = storage.shape;
  }

  /**
   * Copies a scalar or a rectangular array. A {@code String} or a {@code byte[]} is one string element.
   *
   * @param obj what to copy
   * @return the new tensor
   */
  public static Tensor<?> create(Object obj) {
    return fromArrays(obj, NestedArrays.typeOf(obj));
  }

  /**
   * Copies a scalar or a rectangular array, whose primitives must be of the same kind and width as {@code type}.
   *
   * @param <T> the type of its elements
   * @param obj what to copy
   * @param type the class of its elements
   * @return the new tensor
   */
  public static <T> Tensor<T> create(Object obj, Class<T> type) {
    return fromArrays(obj, DataType.fromClass(type));
  }

  /**
   * Copies the rest of a buffer, in row-major order.
   *
   * @param shape the size of each dimension
   * @param data what to copy
   * @return the new tensor
   */
  public static Tensor<Integer> create(long[] shape, IntBuffer data) {
    return fromBuffer(DataType.INT32, shape, data, inOrder(data.order(), ValueLayout.JAVA_INT));
  }

  /**
   * Copies the rest of a buffer, in row-major order.
   *
   * @param shape the size of each dimension
   * @param data what to copy
   * @return the new tensor
   */
  public static Tensor<Long> create(long[] shape, LongBuffer data) {
    return fromBuffer(DataType.INT64, shape, data, inOrder(data.order(), ValueLayout.JAVA_LONG));
  }

  /**
   * Copies the rest of a buffer, in row-major order.
   *
   * @param shape the size of each dimension
   * @param data what to copy
   * @return the new tensor
   */
  public static Tensor<Float> create(long[] shape, FloatBuffer data) {
    return fromBuffer(DataType.FLOAT, shape, data, inOrder(data.order(), ValueLayout.JAVA_FLOAT));
  }

  /**
   * Copies the rest of a buffer, in row-major order.
   *
   * @param shape the size of each dimension
   * @param data what to copy
   * @return the new tensor
   */
  public static Tensor<Double> create(long[] shape, DoubleBuffer data) {
    return fromBuffer(DataType.DOUBLE, shape, data, inOrder(data.order(), ValueLayout.JAVA_DOUBLE));
  }

  /**
   * Copies the rest of a buffer, which holds elements in native byte order, or strings as {@link #writeTo(ByteBuffer)}
   * does.
   *
   * @param <T> the type of its elements
   * @param type the class of its elements
   * @param shape the size of each dimension
   * @param data what to copy
   * @return the new tensor
   */
  public static <T> Tensor<T> create(Class<T> type, long[] shape, ByteBuffer data) {
    DataType dataType = DataType.fromClass(type);
    return dataType == DataType.STRING
        ? fromStrings(shape, StringEncoding.decode(data, Shape.countElements(shape, 0)))
        : fromBuffer(dataType, shape, data, ValueLayout.JAVA_BYTE);
  }

  /**
   * Copies memory that holds elements of any type but strings, in native byte order.
   *
   * @param <T> the type of its elements
   * @param type the class of its elements
   * @param shape the size of each dimension
   * @param data what to copy
   * @return the new tensor
   */
  public static <T> Tensor<T> create(Class<T> type, long[] shape, MemorySegment data) {
    return fromMemory(DataType.fromClass(type), shape, data, ValueLayout.JAVA_BYTE);
  }

  /**
   * Makes a tensor of zeros or empty strings. To fill it without a copy, write to {@link #data}.
   *
   * @param <T> the type of its elements
   * @param type the class of its elements
   * @param shape the size of each dimension
   * @return the new tensor
   */
  public static <T> Tensor<T> allocate(Class<T> type, long... shape) {
    DataType dataType = DataType.fromClass(type);
    return dataType == DataType.STRING
        ? fromStrings(shape, List.of())
        : filled(dataType, shape, data -> data.fill((byte) 0));
  }

  /**
   * Makes a tensor of any numeric type from integers in row-major order. A uint64 is given by its 64 bits.
   *
   * @param <T> the type of its elements
   * @param type the class of its elements
   * @param shape the size of each dimension
   * @param values its elements
   * @return the new tensor
   */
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
   *
   * @param <T> the type of its elements
   * @param type the class of its elements
   * @param shape the size of each dimension
   * @param values its elements
   * @return the new tensor
   */
  public static <T> Tensor<T> of(Class<T> type, long[] shape, double... values) {
    return fromNumbers(DataType.fromClass(type), shape, values.length, elements -> {
      for (int i = 0; i < values.length; i++) {
        elements.set(i, values[i]);
      }
    });
  }

  /** {@return the type of its elements} */
  public DataType dataType() {
    return type;
  }

  /** {@return the size of each dimension} */
  public long[] shape() {
    return shape.clone();
  }

  /** {@return its rank: 0 for a scalar, 1 for a vector} */
  public int numDimensions() {
    return shape.length;
  }

  /** {@return how many elements it has} */
  public int numElements() {
    return Math.toIntExact(Shape.countElements(shape, 0));
  }

  /** {@return the size of its memory} For more than 2 GB, use that of {@link #data}. */
  public int numBytes() {
    return type == DataType.STRING ? StringEncoding.encode(toByteStrings()).length : Math.toIntExact(size());
  }

  /**
   * {@return this tensor, with its element type known to the compiler}
   *
   * @param <U> the type of its elements
   * @param type the class of its elements
   * @throws IllegalArgumentException if its elements are of another type
   */
  @SuppressWarnings("unchecked")
  public <U> Tensor<U> expect(Class<U> type) {
    this.type.require(DataType.fromClass(type));
    return (Tensor<U>) this;
  }

  /** {@return the value of a float scalar} */
  public float floatValue() {
    return scalar(DataType.FLOAT, data -> data.get(ValueLayout.JAVA_FLOAT, 0));
  }

  /** {@return the value of a double scalar} */
  public double doubleValue() {
    return scalar(DataType.DOUBLE, data -> data.get(ValueLayout.JAVA_DOUBLE, 0));
  }

  /** {@return the value of an int32 scalar} */
  public int intValue() {
    return scalar(DataType.INT32, data -> data.get(ValueLayout.JAVA_INT, 0));
  }

  /** {@return the value of an int64 scalar} */
  public long longValue() {
    return scalar(DataType.INT64, data -> data.get(ValueLayout.JAVA_LONG, 0));
  }

  /** {@return the value of a bool scalar} */
  public boolean booleanValue() {
    return scalar(DataType.BOOL, data -> data.get(ValueLayout.JAVA_BOOLEAN, 0));
  }

  /** {@return the value of a string scalar} */
  public byte[] bytesValue() {
    return scalar(DataType.STRING, data -> toByteStrings()[0]);
  }

  /** {@return the elements of an integer, quantized or bool tensor in row-major order} */
  public long[] toLongs() {
    return numbers(elements -> IntStream.range(0, elements.count()).mapToLong(elements::getLong).toArray());
  }

  /** {@return the elements of any numeric tensor in row-major order} A complex element gives two. */
  public double[] toDoubles() {
    return numbers(elements -> IntStream.range(0, elements.count()).mapToDouble(elements::getDouble).toArray());
  }

  /** {@return the elements of a string tensor in row-major order} */
  public byte[][] toByteStrings() {
    type.require(DataType.STRING);
    return use(Storage::strings);
  }

  /**
   * Copies the elements into an array of the same shape, and returns that. Strings go to arrays of {@code String} or of
   * {@code byte[]}.
   *
   * @param <U> the type of the array
   * @param dst where the elements go
   * @return {@code dst}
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

  /**
   * Copies the elements of an int32 tensor to a buffer.
   *
   * @param dst where the elements go
   */
  public void writeTo(IntBuffer dst) {
    type.require(DataType.INT32);
    toBuffer(dst, inOrder(dst.order(), ValueLayout.JAVA_INT));
  }

  /**
   * Copies the elements of an int64 tensor to a buffer.
   *
   * @param dst where the elements go
   */
  public void writeTo(LongBuffer dst) {
    type.require(DataType.INT64);
    toBuffer(dst, inOrder(dst.order(), ValueLayout.JAVA_LONG));
  }

  /**
   * Copies the elements of a float tensor to a buffer.
   *
   * @param dst where the elements go
   */
  public void writeTo(FloatBuffer dst) {
    type.require(DataType.FLOAT);
    toBuffer(dst, inOrder(dst.order(), ValueLayout.JAVA_FLOAT));
  }

  /**
   * Copies the elements of a double tensor to a buffer.
   *
   * @param dst where the elements go
   */
  public void writeTo(DoubleBuffer dst) {
    type.require(DataType.DOUBLE);
    toBuffer(dst, inOrder(dst.order(), ValueLayout.JAVA_DOUBLE));
  }

  /**
   * Copies the elements to a buffer in native byte order. Strings are a 64-bit offset for each, and then each one's
   * length as a varint and its bytes.
   *
   * @param dst where the elements go
   */
  public void writeTo(ByteBuffer dst) {
    if (type == DataType.STRING) {
      dst.put(StringEncoding.encode(toByteStrings()));
    } else {
      requireFixedSize(type);
      toBuffer(dst, ValueLayout.JAVA_BYTE);
    }
  }

  /**
   * {@return the tensor's own memory} Writing to it changes this tensor alone, never a variable or an earlier result.
   * It is read-only if the tensor is a result. Using it after {@link #close} throws an exception.
   */
  public synchronized MemorySegment data() {
    requireFixedSize(type);
    boolean isBusy = storage.handle.isInUse();
    if (use(held -> view == null && !isResult && (isBusy || held.isShared()))) {
      Storage shared = storage;
      storage = use(Storage::copy);
      shared.handle.close();
    }
    if (view == null) {
      Handle handle = storage.handle;
      views = Arena.ofShared();
      // The action makes the segment refer to the handle, which is then not collected while the segment is in use.
      view = storage.memory().reinterpret(views, ignored -> Reference.reachabilityFence(handle));
    }
    return isResult ? view.asReadOnly() : view;
  }

  /** Frees the tensor, once the calls that are using it have ended. */
  @Override
  public synchronized void close() {
    if (views != null) {
      views.close();
      views = null;
    }
    storage.handle.close();
  }

  /** {@return its elements as text, such as {@code [[1.0, 2.0], [3.0, 4.0]]}} */
  public String contentToString() {
    return TensorText.of(this);
  }

  @Override
  public String toString() {
    return type + " tensor with shape " + Arrays.toString(shape);
  }

  /**
   * A session's result. TensorFlow may later change memory that it shares, as with a variable's, so that is copied
   * unless it is part of a fed tensor that cannot change.
   */
  static Tensor<?> fetched(long pointer, Keepable session, List<Storage> unchanging) {
    Storage fetched = Storage.adopt(pointer, session);
    if (fetched.type.isHandle() || !fetched.isShared() || unchanging.stream().anyMatch(fed -> fed.contains(fetched))) {
      return result(fetched);
    }
    try {
      return result(fetched.copy());
    } finally {
      fetched.handle.close();
    }
  }

  /**
   * The {@code TF_Tensor} to feed, valid until the call ends. It is a copy if the caller can write to the memory and
   * the run may keep it, or if what keeps it may write. If nobody can write to it, it is added to {@code unchanging}.
   */
  long lend(Call call, BooleanSupplier mayBeKept, boolean keepersWrite, List<Storage> unchanging) {
    Storage lent;
    boolean isWritable;
    synchronized (this) {
      lent = storage;
      call.use(lent.handle);
      isWritable = isWritable();
    }
    if ((isWritable || keepersWrite && !type.isHandle()) && mayBeKept.getAsBoolean()) {
      return lent.copy().giveTo(call);
    }
    if (!isWritable) {
      unchanging.add(lent);
    }
    return lent.pointer;
  }

  /** A {@code TF_Tensor} with the present elements, whatever becomes of this one. The caller closes it. */
  synchronized Storage snapshot() {
    storage.handle.checkOpen();
    return isWritable() ? use(Storage::copy) : storage.share();
  }

  /** A {@code TensorProto}. */
  byte[] toProto() {
    return use(Storage::toProto);
  }

  static Tensor<?> result(Storage storage) {
    return new Tensor<>(storage, true);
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

  private static <T> Tensor<T> fromStrings(long[] shape, List<byte[]> strings) {
    return new Tensor<>(Storage.ofStrings(shape, strings), false);
  }

  private static <T> Tensor<T> filled(DataType type, long[] shape, Consumer<MemorySegment> fill) {
    requireFixedSize(type);
    return new Tensor<>(Storage.filled(type, shape, fill), false);
  }

  private static void requireSize(DataType type, long[] shape, long given) {
    requireFixedSize(type);
    long needed = Storage.byteSize(shape, type.byteSize());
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
    long count = size() / layout.byteSize();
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

  private boolean isWritable() {
    return views != null && !isResult;
  }

  private synchronized long size() {
    return storage.size;
  }

  private void access(Consumer<MemorySegment> action) {
    read(data -> {
      action.accept(data);
      return null;
    });
  }

  private <R> R read(Function<MemorySegment, R> action) {
    return use(held -> action.apply(held.memory()));
  }

  private <R> R use(Function<Storage, R> action) {
    Storage held;
    synchronized (this) {
      held = storage;
      held.handle.acquire();
    }
    try {
      return action.apply(held);
    } finally {
      held.handle.release();
    }
  }
}
